import json

import pytest

from judge_hook.onboarding.projects.finding import find_commands

PYTEST = "python -m pytest -q"
PIP = "python -m venv .venv && .venv/bin/pip install"
PLAIN_TEST = {"tests/test_a.py": "def test_a(): ...\n"}
TEST_CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): ...\n"
PROJECT = '[project]\nname = "a"\n'
EXTRA = "[project.optional-dependencies]\ndev = ['ruff']\nqa = ['pytest']\n"
GROUP = "[dependency-groups]\ntests = ['pytest']\n"


class Tree:
    def __init__(self, files):
        self.files = files

    def paths(self):
        return list(self.files)

    def read(self, path):
        return self.files[path].encode() if path in self.files else None


def package(path="package.json", **fields):
    return {path: json.dumps(fields)}


def empty(*paths):
    return dict.fromkeys(paths, "")


SCRIPT = package(scripts={"test": "vitest"})
WORKSPACE = package(workspaces=["p/*"]) | package("p/a/package.json", scripts={"test": "jest"})


@pytest.mark.parametrize(
    ("files", "test", "setup"),
    [
        (PLAIN_TEST, PYTEST, f"{PIP} pytest"),
        (PLAIN_TEST | {"pyproject.toml": PROJECT + EXTRA}, PYTEST, f"{PIP} -e '.[qa]' pytest"),
        (PLAIN_TEST | {"pyproject.toml": "[[["}, PYTEST, f"{PIP} pytest"),
        (
            PLAIN_TEST | empty("requirements/dev.txt", "requirements/docs.txt"),
            PYTEST,
            "-r requirements/dev.txt pytest",
        ),
        (PLAIN_TEST | {"pyproject.toml": GROUP}, PYTEST, "--group tests pytest"),
        (
            PLAIN_TEST | {"pyproject.toml": PROJECT + EXTRA + GROUP, "uv.lock": ""},
            f"uv run {PYTEST}",
            "uv sync --locked --group tests --extra qa",
        ),
        (PLAIN_TEST | empty("poetry.lock"), f"poetry run {PYTEST}", "poetry install"),
        ({"tests/test_a.py": TEST_CASE, "tests/conftest.py": ""}, PYTEST, "pytest"),
        ({"tests/test_a.py": TEST_CASE}, "python -m unittest discover -s tests", ""),
        ({"tests/test_a.py": TEST_CASE, "tests/__init__.py": ""}, "python -m unittest", ""),
        ({"shop/tests.py": TEST_CASE, "manage.py": ""}, "python manage.py test", ""),
        (SCRIPT, "npm test", "npm install"),
        ({"package.json": "\ufeff" + SCRIPT["package.json"], "package-lock.json": ""}, "npm test", "npm ci"),
        (SCRIPT | empty("pnpm-lock.yaml"), "pnpm test", "pnpm install --frozen-lockfile"),
        (SCRIPT | empty("yarn.lock"), "yarn test", "yarn install --frozen-lockfile"),
        (SCRIPT | empty("bun.lock"), "bun run test", "bun install --frozen-lockfile"),
        (package() | empty("bun.lockb", "a.test.ts"), "bun test", "bun install --frozen-lockfile"),
        (package(packageManager="pnpm@9", scripts={"test": "x"}), "pnpm test", "pnpm install"),
        (package(devDependencies={"vitest": "3"}), "npx vitest run", "npm install"),
        (WORKSPACE, "npm test --workspaces --if-present", "npm install"),
        (
            WORKSPACE | empty("yarn.lock", ".yarnrc.yml"),
            "yarn workspaces foreach --all run test",
            "--immutable",
        ),
        (empty("go.mod", "a_test.go"), "go test ./...", "go mod download"),
        (empty("go.work", "a/go.mod", "a/a_test.go"), "go test $(go list -m -f '{{.Path}}/...')", "download"),
        ({"Cargo.toml": "[package]"}, "cargo test", "cargo fetch"),
        ({"Cargo.toml": "[workspace]"}, "cargo test --workspace", "cargo fetch"),
        (empty("pom.xml", "mvnw"), "./mvnw test", "ignore=true"),
        (empty("build.gradle.kts"), "gradle --offline --no-daemon --continue test", "true)"),
        ({"Makefile": "test := 1\nlint check: all\r\n"}, "make check", ""),
        (empty("the api/go.mod", "the api/a_test.go"), "cd './the api' && go test ./...", "go mod download"),
        (SCRIPT | PLAIN_TEST | empty("a.ts", "b.ts") | {"Makefile": "test:"}, "npm test", "npm install"),
    ],
)
def test_the_likeliest_commands(files, test, setup):
    found = find_commands(Tree(files))[0]
    assert found.test == test
    assert found.setup.endswith(setup)
    assert bool(found.setup) == bool(setup)


@pytest.mark.parametrize(
    "files",
    [
        empty("go.mod", "setup.py", "Makefile"),
        package(scripts={"test": 'echo "Error: no test specified" && exit 1'}),
        {"package.json": "[1]"},
        package(scripts=["test"]),
        package("examples/package.json", scripts={"test": "jest"}),
    ],
)
def test_no_command_is_made_up(files):
    assert find_commands(Tree(files)) == []
