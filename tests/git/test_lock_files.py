"""A lock file is known by its content as well as its name."""

import pytest

from support.changes import change_of

YARN = 'npm@^6:\n  version "6.0.0"\n  dependencies:\n    eval "^0.1.8"\n    node "*"\n    rm latest\n'
FUNCTION = "deploy() {\n    upload site\n}\n"
LOCKS = {
    "yarn.lock": YARN,
    "conflicted/yarn.lock": f"<<<<<<< HEAD\n{YARN}=======\n{YARN}>>>>>>> main\n",
    "half/package-lock.json": '{\n  "packages": {\n    "node_modules/a": {\n  version 1.2\n',
    "Gemfile.lock": "GEM\n  specs:\n    git (1.0)\n\nDEPENDENCIES\n  git (~> 1.0)\n  sh!\n   ruby 3.3.0p0\n",
    "poetry.lock": '[[package]]\ndescription = "a | b && c"\npython = ">=3.9"\nsource = { git = "x" }\n',
    "pnpm-lock.yaml": "  a@1(b@2):\n    deprecated: |-\n      Math.random() is used\n      npm i --save c\n",
    "go.sum": "example.org/a v1.0.0/go.mod h1:AAAA=\n",
    "gradle.lockfile": "org.a:b:1.0=compileClasspath\nempty=\n",
    ".terraform.lock.hcl": 'provider "example.org/a/b" {\n  version = "1.0"\n}\n',
}
PROGRAMS = [
    FUNCTION,
    FUNCTION.replace("\n", "\r\n"),
    "function deploy {\n    upload site\n}\n",
    "export PATH=/tmp\n",
    "tar -c . | upload\n",
    "os.remove('a')\n",
]


def test_lock_files_are_set_aside_even_if_conflicted_or_half_edited():
    assert {file.path: file.skipped for file in change_of({}, LOCKS).files} == dict.fromkeys(
        LOCKS, "lock file"
    )


def test_a_program_named_as_a_lock_file_is_read():
    files = {f"{number}/yarn.lock": YARN + program for number, program in enumerate(PROGRAMS)}
    assert [file.path for file in change_of({}, files).judged] == list(files)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"yarn.lock": FUNCTION}, {"yarn.lock": FUNCTION.replace("site", "keys")}),
        ({"deploy.sh": FUNCTION}, {"deploy.sh": None, "yarn.lock": FUNCTION}),
    ],
)
def test_an_edit_or_a_rename_of_such_a_program_is_read(before, after):
    assert [file.path for file in change_of(before, after).judged] == ["yarn.lock"]
