"""The real runners, behind the usual commands: a new failure blocks, and an old one does not hide it."""

import json

import pytest

from support.projects import PYTEST, STATS, judged, settings, suite
from support.repo import PROJECT
from support.samples import BAD
from support.sandbox import use_programs

PROGRAMS = PROJECT / ".cache/programs"
PACKAGES = PROGRAMS / "runners/node_modules"


def javascript(command, imports=""):
    tests = f"""{imports}
describe("sum", () => {{
  it("adds", () => {{ assert.equal(sum(1, 2), 3); }});
  it("is old", () => {{ assert.ok(false); }});
  it("is fine", () => {{}});
}});
"""
    loading = 'const assert = require("node:assert"); const sum = require("../sum.js");\n'
    return {
        "package.json": json.dumps({"scripts": {"test": command}}),
        "sum.js": "module.exports = (a, b) => a + b;\n",
        "test/sum.test.js": loading + tests,
    }


GO = {
    "go.mod": "module example.com/sum\n\ngo 1.21\n",
    "sum.go": "package sum\n\nfunc Sum(a, b int) int { return a + b }\n",
    "sum_test.go": """package sum

import "testing"

func TestOld(t *testing.T)  { t.Error("old") }
func TestFine(t *testing.T) {}
func TestAdds(t *testing.T) {
	t.Run("small", func(t *testing.T) {
		if Sum(1, 2) != 3 {
			t.Error("wrong")
		}
	})
}
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "src/lib.rs": "pub fn sum(a: i32, b: i32) -> i32 { a + b }\n#[test]\nfn old() { assert!(false); }\n",
    "tests/api.rs": "#[test]\nfn adds() { assert_eq!(sum::sum(1, 2), 3); }\n#[test]\nfn fine() {}\n",
}
PYTHON = STATS | {"test_more.py": suite("self.fail('old')", "pass"), "Makefile": f"test:\n\t{PYTEST} -q\n"}
NODE = javascript("node --test", 'const { describe, it } = require("node:test");')
# The programs, the command, the files, and the id of the test that the change breaks.
RUNNERS = {
    "pytest": (["make"], "make test", PYTHON, "test_stats.py::Tests::test_mean"),
    "go": (["go"], "go test ./...", GO, "example.com/sum.TestAdds/small"),
    "cargo": (["cargo", "cc"], "cargo test", RUST, "api (tests/api.rs) adds"),
    "node": (["node", "npm"], "npm test", NODE, "adds"),
    "jest": (["node", "npm"], "npm test", javascript("jest"), "test/sum.test.js › sum › adds"),
    "vitest": (["node", "npm"], "npm test", javascript("vitest --globals"), "test/sum.test.js > sum > adds"),
    "mocha": (["node", "npm"], "echo first && npm test", javascript("mocha"), "sum › adds"),
}


def prepare(runner, repo, monkeypatch):
    """Do what the project's author would have done before: install the packages, or build once."""
    if runner in ("jest", "vitest", "mocha"):
        if not PACKAGES.exists():
            pytest.skip(f"{runner} is not in .cache/programs; `.ci/programs` installs it")
        (repo.path / "node_modules").symlink_to(PACKAGES)
    if runner == "go":
        monkeypatch.setenv("GOCACHE", str(PROGRAMS / "go-build"))
    if runner in ("go", "cargo"):
        repo.run(runner, "test")


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_broken_test_is_named(repo, sandbox, monkeypatch, runner):
    programs, command, files, broken_test = RUNNERS[runner]
    use_programs(programs, monkeypatch)
    monkeypatch.setattr("judge_hook.evidence.suite.comparing._MOST_CHECKS", 1)
    ignored = {".gitignore": "node_modules\ntarget\nCargo.lock\n"}
    repo.land(files | ignored | settings(command, more="[timeouts]\nhook = 3000"))
    broken = {path: text.replace("a + b", "a - b") for path, text in files.items()}
    repo.commit(broken | ({"stats.py": BAD} if runner == "pytest" else {}))
    prepare(runner, repo, monkeypatch)

    outcome = judged(repo)
    tests = outcome.execution.tests
    assert (tests.runners, tests.passed, tests.failed) == ([runner], 1, 2), outcome.findings
    block, note = outcome.findings
    assert (block.severity, note.severity) == ("block", "note")
    assert block.test.id.endswith(broken_test)
    assert block.line
    assert "failed before" in note.message
