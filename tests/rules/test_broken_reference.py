import pytest

BLOCK, NOTE, CLEAN = {"block broken-reference"}, {"note broken-reference"}, set()
PACKAGE = {"src/app/__init__.py": "", "src/app/tools.py": "def f():\n    return 1\n\n\nB = 2\n"}
WITHOUT_F = {"src/app/tools.py": "B = 2\n"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "print(a)\n", BLOCK),
        ("import os\nos.sep\n", "os.sep\n", BLOCK),
        ("", "def f():\n    a = 1\n    return a\ndef g():\n    return a\n", BLOCK),
        ("", "from __future__ import annotations\ndef f(a: List): return a\n", BLOCK),
        ("print(a)\n", "print(a)\nprint(a, 1)\n", CLEAN),
        ("", "import asyncio\nasync with asyncio.a() as b:\n    -await b\n", CLEAN),
        ("", "print(a)  # noqa: F821\n", CLEAN),
        ("", "from os.path import *\nprint(join)\n", CLEAN),
        ("", "try:\n    a\nexcept NameError:\n    print(__file__, WindowsError)\n", CLEAN),
        ("", "def f():\n    global a\n    a = 1\nclass A:\n    b = 1\n    c = b\nprint(a)\n", CLEAN),
        ("", "globals().update(a=1)\nprint(a)\n", NOTE),
    ],
)
def test_undefined_names(said, old, new, expected):
    assert said({"a.py": old}, {"a.py": new}) == expected


@pytest.mark.parametrize(
    "user",
    ["from app.tools import f\n", "from app import tools\ntools.f()\n", "import app.tools as t\nt.f()\n"],
)
@pytest.mark.parametrize("change", [WITHOUT_F, {"src/app/tools.py": None}])
def test_an_untouched_file_uses_what_python_lost(found, user, change):
    (finding,) = found(PACKAGE | {"tests/use.py": user}, change)
    assert (finding.severity, finding.path) == ("block", "tests/use.py")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"src/app/a.py": "from .tools import f\n"}, WITHOUT_F, BLOCK),
        ({"src/app/a.py": "from .tools import f\n"}, WITHOUT_F | {"src/app/a.py": "A = 1\n"}, CLEAN),
        ({"a.py": "from app.tools import gone, B\n"}, WITHOUT_F, CLEAN),
        ({"a.py": "from app.tools import f\n"}, {"src/app/tools.py": "from os import sep as f\n"}, CLEAN),
        (
            {"a.py": "from app.tools import f\n"},
            {"src/app/tools.py": "def __getattr__(a): return a\n"},
            CLEAN,
        ),
        ({"a.py": "import b\n", "b.py": "B = 1\n"}, {"b.py": None, "c.py": "B = 1\n"}, BLOCK),
        ({"a.py": "import b\n", "b.py": "B = 1\n"}, {"b.py": None, "b/__init__.py": "B = 1\n"}, CLEAN),
        ({}, {"a.py": "from app.nothing import f\n"}, BLOCK),
        ({}, {"a.py": "from app.tools import g\n"}, BLOCK),
        ({}, {"src/app/a.py": "from . import nothing\n"}, BLOCK),
        ({}, {"a.py": "try:\n    import app.fast\nexcept ImportError:\n    print()\n"}, CLEAN),
        ({"src/app/fast.pyx": ""}, {"a.py": "import app.fast\n"}, CLEAN),
        ({".gitignore": "built.py\n"}, {"a.py": "import app.built\n"}, CLEAN),
        ({"requirements.txt": "PyYAML\n"}, {"a.py": "import os, yaml\n"}, CLEAN),
        ({"requirements.txt": "PyYAML\n"}, {"a.py": "import requests\n"}, NOTE),
    ],
)
def test_python_imports(said, before, after, expected):
    assert said(PACKAGE | before, after) == expected


TOOLS = "export const a = 1;\nexport function f() {}\nexport default 2;\nexport type T = 1;\n"
NO_F = {"lib/tools.ts": TOOLS.replace("f()", "g()")}
COMMON = {"c.js": "module.exports = {\n  a: 1,\n  f() {},\n};\n", "u.js": "const { f } = require('./c');\n"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"u.ts": "import { f } from './lib/tools.js';\n"}, NO_F, BLOCK),
        ({"u.ts": "import { f } from '@/lib/tools';\n"}, NO_F, BLOCK),
        ({"u.ts": "import d, { a, type T } from './lib/tools';\nlet f;\n"}, NO_F, CLEAN),
        ({"lib/index.ts": "export * from './tools';\n", "u.ts": "import { f } from './lib';\n"}, NO_F, BLOCK),
        ({"u.ts": "import d from './lib/tools';\n"}, {"lib/tools.ts": "export const a = 1;\n"}, BLOCK),
        ({"u.ts": "import './lib/tools';\n"}, {"lib/tools.ts": None, "lib/kit.ts": TOOLS}, BLOCK),
        ({"u.ts": "import { f } from './lib/tools';\n"}, {"lib/tools.ts": None}, BLOCK),
        ({"u.js": "import './a.css';\n", "a.css": "a {}\n"}, {"a.css": None}, BLOCK),
        (COMMON, {"c.js": "module.exports = {\n  a: 1,\n};\n"}, BLOCK),
        (COMMON, {"c.js": "module.exports = make();\n"}, CLEAN),
        ({}, {"u.js": "require('./nothing');\n"}, BLOCK),
        ({".gitignore": "*.js\n"}, {"u.ts": "import './nothing.js';\n"}, BLOCK),
        ({".gitignore": "out/\n"}, {"u.ts": "import './out';\n"}, CLEAN),
        ({}, {"u.ts": "import { h } from './lib/tools';\n"}, BLOCK),
        (
            {},
            {"u.js": "// require('./a')\nconst a = \"require('./b')\";\ntry { require('./c') } catch {}\n"},
            CLEAN,
        ),
        ({"b.ios.js": ""}, {"u.js": "import './b';\nimport './dist/c';\nimport fs from 'node:fs';\n"}, CLEAN),
        ({"package.json": '{"dependencies": {"@a/b": "1"}}'}, {"u.js": "import '@a/b/c';\n"}, CLEAN),
        ({"package.json": "{}"}, {"u.js": "import pad from 'left-pad';\n"}, NOTE),
    ],
)
def test_javascript_imports(said, before, after, expected):
    assert said({"lib/tools.ts": TOOLS} | before, after) == expected


GUIDE = "# Guide\n\n## Set `it` up!\n\nUsage\n-----\n\n## 安装\n\n## Usage\n\n<a name='old'></a>\n"


@pytest.mark.parametrize(
    ("old", "change", "expected"),
    [
        ("[a](docs/guide.md)\n", {"docs/guide.md": None}, BLOCK),
        ("![a](docs/a%20b.png)\n", {"docs/a b.png": None}, BLOCK),
        ("[a][b]\n\n[b]: docs/guide.md#set-it-up\n", {"docs/guide.md": GUIDE.replace("Set", "Put")}, BLOCK),
        ("[b]: docs/guide.md#set-it-up\n", {"docs/guide.md": GUIDE.replace("Set", "Put")}, CLEAN),
        ("# A\n\n[a](#a)\n", {"README.md": "# B\n\n[a](#a)\n"}, BLOCK),
        ("[a](dead.md)\n", {"README.md": "[a](dead.md)\n[b](docs)\n"}, CLEAN),
        ("", {"README.md": "[a](docs/nothing.md)\n"}, BLOCK),
        ("", {"README.md": "[a](docs/guide.md#nothing)\n"}, BLOCK),
        (
            "",
            {"README.md": "".join(f"[a](docs/guide.md#{to})\n" for to in ("usage-1", "安装", "old"))},
            CLEAN,
        ),
        (
            "",
            {"README.md": "`[a](b.md)`\n```\n[a](b.md)\n```\n<!-- [a](b.md) -->\n\n    a[b](c.md)\n"},
            CLEAN,
        ),
        (
            "",
            {"README.md": "[a](https://a.b/c.md) [b](../../issues) [c](mailto:a@b.c) [d]({{a}}.md)\n"},
            CLEAN,
        ),
        ("", {"README.md": "[a](api/index.html)\n"}, NOTE),
    ],
)
def test_links(said, old, change, expected):
    assert said({"README.md": old, "docs/guide.md": GUIDE, "docs/a b.png": b"\0\1\2"}, change) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("job.py", "# Databricks notebook source\nsc.parallelize(dbutils.a)\n", CLEAN),
        ("job.py", "# Databricks notebook source\nrun_shared(spark)\n", NOTE),
        ("extra.py", 'Import("env")\nenv.Append(A=1)\n', NOTE),
        ("src/app/a.py", 'def f(n):\n    return ngettext("a", "b", n) + _("c")\n', CLEAN),
        ("ghidra.py", "print(currentProgram.getName())\n", NOTE),
        ("game.py", "def draw():\n    screen.clear()\n", NOTE),
        ("sketch.py", "def setup():\n    size(1, 1)\n    background(0)\n", NOTE),
        ("timing.py", "def f():\n    return list(Iterations)\n", NOTE),
        ("lit.cfg.py", 'config.name = "a"\n', NOTE),
        ("src/app/settings/dev.py", 'APPS = [*BASE_APPS, "a"]\n', NOTE),
        ("src/app/a.py", "def f():\n    return screen.a\n", BLOCK),
        ("a.py", "print(os.sep)\n", BLOCK),
        ("a.py", "total = 1\nprint(totals)\n", BLOCK),
        ("a.py", "def f(a):\n    return helper(a)\n", BLOCK),
        ("a.py", 'if __name__ == "__main__":\n    print(a.b)\n', BLOCK),
        ("a.py", '# coding: shift_jis\nA = "一覧表"\nprint(os.sep)\n'.encode("shift_jis"), BLOCK),
    ],
)
def test_a_new_files_names_block_only_if_no_host_could_supply_them(said, path, text, expected):
    assert said(PACKAGE, {path: text}) == expected


@pytest.mark.parametrize(
    "project",
    [
        {"boot.py": "import builtins\nbuiltins.log = print\n"},
        {"src/app/b.py": "log(1)\n"},
        {"src/ruff.toml": 'builtins = ["log"]\n'},
        {"__builtins__.pyi": "def log(a): ...\n"},
    ],
)
def test_a_name_that_the_project_makes_built_in_is_a_note(said, project):
    assert said(PACKAGE | project, {"src/app/a.py": "log(2)\n"}) == NOTE


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        ({"app2/celery.py": "A = 1\n", "requirements.txt": "celery\n"}, "from celery import task\n", NOTE),
        ({"google/a.py": ""}, "import google.cloud\n", NOTE),
        ({"tools/kit/helpers.py": ""}, "import helpers\n", NOTE),
        ({}, "import sys\nsys.path.insert(0, 'b')\nimport app.other\n", NOTE),
        ({}, "import sys\nif sys.platform == 'win32':\n    import app.windows\n", CLEAN),
        ({}, "try:\n    import app.local\nexcept Exception:\n    print()\n", CLEAN),
        ({"setup.py": 'Extension("app.fast", ["c/a.c"])\n'}, "import app.fast\n", CLEAN),
        ({"src/app/alias.py": "tools.py"}, "from app.alias import f\n", CLEAN),
        ({"src/app/lazy.py": "import a\n__getattr__, __all__ = a.b()\n"}, "from app.lazy import f\n", CLEAN),
    ],
)
def test_a_python_import_that_something_else_may_supply(said, before, text, expected):
    assert said(PACKAGE | before, {"app2/a.py": text}) == expected


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        ({}, "import('./lib/tools').then(() => 1);\n", CLEAN),
        ({}, "import('./optional').catch(() => 1);\n", CLEAN),
        ({}, "(function (require, module) {\n  require('./inner');\n})();\n", CLEAN),
        ({}, "import text from './lib/kit.ts?raw';\n", CLEAN),
        ({"b.js": "/** @typedef {1} B */\nexport {};\n"}, "import { B } from './b.js';\n", CLEAN),
        ({"b.ios.js": ""}, "import './b.js';\n", CLEAN),
        ({}, "import './paraglide/messages';\n", NOTE),
        ({"package.json": '{"scripts": {"a": "b > ./version.ts"}}'}, "import './version';\n", NOTE),
    ],
)
def test_a_javascript_import_that_something_else_may_supply(said, before, text, expected):
    assert said({"lib/tools.ts": TOOLS, "lib/kit.ts": "export {};\n"} | before, {"u.ts": text}) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CHANGELOG.md", "[a](gone.md)\n"),
        ("vendor/a/README.md", "[a](gone.md)\n"),
        ("site/a.md", "[a](../../reference/b.md) [b](made.md)\n"),
        ("docs/security.md", "[a](docs/guide.md)\n"),
        ("tests/sample/deep/er/test_a.py", "from .gone import a\n"),
    ],
)
def test_a_dead_reference_in_a_file_that_need_not_work_here_is_a_note(said, path, text):
    assert said({"site/book.toml": "", "docs/guide.md": GUIDE}, {path: text}) == NOTE


def test_a_sample_deep_among_tests_may_be_edited_to_fail(said):
    path = "test/configs/errors/not-found/index.js"
    assert said({path: "f();\n"}, {path: "require('./gone');\n"}) == NOTE
    assert said({path: "f();\n"}, {path: "f(\n"}) == {"note syntax"}


def test_the_imports_of_a_file_in_newer_python_are_followed(found):
    user = '"""A."""\nimport os; import re\nfrom app.tools import (\n    B,\n    f,\n)\ntype A = int\n'
    (finding,) = found(PACKAGE | {"a.py": user}, WITHOUT_F)
    assert (finding.severity, finding.path, finding.line) == ("block", "a.py", 5)
