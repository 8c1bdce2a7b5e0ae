"""Each real tool is tried if it is installed. Scripts stand in for tools that misbehave."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from judge_hook.rules.common.parsing import tools
from judge_hook.rules.common.parsing.examine import problem_in
from judge_hook.rules.common.parsing.problem import Code
from judge_hook.rules.common.parsing.toolchains import TOOLS

OUTER = dict(os.environ)
BROKEN_GO = "package a\n\nvar a = = 1\n"
OBJECTS = "echo 'source.go:3:9: expected operand' >&2; exit 2"
# The language, its name for version managers, a valid file, and one with an error on line 2.
REAL = [
    ("python", "python", "type A = int\n", "type A = int\nb = = 1\n"),
    ("javascript", "node", "a = String.raw`C:\\users`;\n", "let a;\nlet b = = 1;\n"),
    ("typescript", "typescript", 'export type * from "a";\n', "let a;\nlet b = = 1;\n"),
    ("tsx", "tsx", 'let a = <a b="?c&d=1" />;\n', "let a;\nlet b = = <a />;\n"),
    ("go", "go", "package a\nvar a = new(*p + 1)\n", "package a\nvar a = = 1\n"),
    ("rust", "rust", "mod absent;\nfn f() { try!(a); }\n", "fn f() {}\nfn g() { let a = = 1; }\n"),
    ("java", "java", "class A { B f(int @C ... d) {} }\n", "class A {\n  int a = = 1;\n}\n"),
    ("ruby", "ruby", "a = 1\n", "a = 1\nb = = 1\n"),
    ("php", "php", "<? if ($a) { ?>b<?php } ?>\n", "<?php\n$a = = 1;\n"),
    ("bash", "bash", "echo @(a|b)\n", "echo a\nfi\n"),
]


def project(files):
    return SimpleNamespace(read={path: text.encode() for path, text in files.items()}.get)


@pytest.fixture
def real_tool(monkeypatch):
    def use(language):
        for name in ("PATH", "HOME", "RUSTUP_HOME"):
            if name in OUTER:
                monkeypatch.setenv(name, OUTER[name])
        if not tools._find(TOOLS[language], OUTER["PATH"], Path.cwd()):
            pytest.skip(f"no parser for {language} is installed")

    return use


@pytest.fixture
def fake_go(monkeypatch, tmp_path_factory):
    def install(script=OBJECTS, version="1.22.3", folder=None):
        folder = folder or tmp_path_factory.mktemp("tools")
        folder.mkdir(parents=True, exist_ok=True)
        for name, body in {"gofmt": script, "go": f"echo go version go{version}"}.items():
            (folder / name).write_text(f"#!/bin/sh\n{body}\n")
            (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        return folder

    return install


def go_problem(version="1.22"):
    return problem_in(
        Code("go", "a.go", BROKEN_GO, project({"go.mod": f"go {version}\n" if version else ""}))
    )


@pytest.mark.slow
@pytest.mark.parametrize(("language", "managed_name", "good", "bad"), REAL, ids=[row[0] for row in REAL])
def test_the_real_tools(real_tool, language, managed_name, good, bad):
    real_tool(language)
    files = project({".tool-versions": f"{managed_name} 1.0\n"})
    assert tools.ask_installed_parser(Code(language, "a", good, files)) == tools.Answer(None)
    problem = tools.ask_installed_parser(Code(language, "a", bad, files)).problem
    assert (problem.line, problem.certainty) == (2, "certain")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("bash", "touch {0}\necho $(touch {0})\n"),
        ("javascript", "require('fs').writeFileSync('{0}', '');\n"),
        ("ruby", "#!/usr/bin/ruby -r./source.rb\nBEGIN {{ File.write('{0}', '') }}\n"),
        ("php", "<?php touch('{0}');\n"),
        ("python", "open('{0}', 'w')\n"),
    ],
)
def test_the_file_is_never_run(real_tool, tmp_path, language, text):
    real_tool(language)
    witness = tmp_path / "ran"
    assert tools.ask_installed_parser(Code(language, "a", text.format(witness))) == tools.Answer(None)
    assert not witness.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "files", "is_certain"),
    [
        ("let a = = 1;\n", {}, True),
        ('let a = <a b="?c&d=1">A & B</a>;\n', {}, False),
        ("let a = do { 1 } ?? ?;\n", {".babelrc": "{}"}, False),
        ("export a from 'b';\n", {}, False),
    ],
)
def test_nodes_word_counts_only_for_plain_javascript(real_tool, text, files, is_certain):
    real_tool("javascript")
    problem = problem_in(Code("javascript", "a.js", text, project({".nvmrc": "1"} | files)))
    assert problem.is_certain == is_certain


@pytest.mark.parametrize(
    ("declared", "is_certain"), [("1.21", True), ("1.22", True), ("1.23", False), ("", False)]
)
def test_a_tool_that_may_be_too_old_does_not_block(fake_go, declared, is_certain):
    fake_go()
    problem = go_problem(declared)
    assert (problem.line, problem.is_certain) == (3, is_certain)
    assert problem.message.startswith("expected operand")
    assert ("may be too old" in problem.message) != is_certain


def test_source_that_a_tool_quotes_is_left_out(fake_go):
    fake_go(OBJECTS.replace("operand", '")", found "half a passw..."'))
    assert go_problem().message == 'expected ")", found ...'


def test_a_tool_overrules_the_grammar(fake_go):
    fake_go("exit 0")
    assert go_problem() is None


@pytest.mark.parametrize("script", ["echo 'no version is set' >&2; exit 1", "kill -9 $$", "sleep 60"])
def test_a_tool_that_fails_has_no_say(fake_go, monkeypatch, script):
    monkeypatch.setattr(tools, "_SECONDS", 1)
    fake_go(script)
    assert go_problem().certainty == "doubtful"


@pytest.mark.parametrize("place", ["inside", "linked", "node_modules"])
def test_a_program_from_the_repository_is_never_run(fake_go, monkeypatch, tmp_path, tmp_path_factory, place):
    (tmp_path / ".git").mkdir()
    (tmp_path / "sub").mkdir()
    monkeypatch.chdir(tmp_path / "sub")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    folder = elsewhere / "node_modules/.bin" if place == "node_modules" else tmp_path / "bin"
    fake_go(f"touch {tmp_path}/ran; {OBJECTS}", folder=folder)
    if place == "linked":
        for name in ("go", "gofmt"):
            (elsewhere / name).symlink_to(folder / name)
        monkeypatch.setenv("PATH", f"{elsewhere}{os.pathsep}{os.environ['PATH']}")
    assert go_problem().certainty == "doubtful"
    assert not (tmp_path / "ran").exists()


def test_a_tool_gets_neither_the_users_variables_nor_the_projects_folder(fake_go, monkeypatch, tmp_path):
    monkeypatch.setenv("NODE_OPTIONS", "--require ./a.js")
    fake_go(f"env > {tmp_path}/seen")
    go_problem()
    seen = dict(line.split("=", 1) for line in (tmp_path / "seen").read_text().splitlines())
    assert "NODE_OPTIONS" not in seen
    assert not Path(seen["PWD"]).is_relative_to(tmp_path)
