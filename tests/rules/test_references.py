import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.rules.common import markdown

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


@given(
    st.lists(
        st.sampled_from(["\n", "```", "~~~", "[a](b)", "[", "](", "<!--", "-->", "# h", " ", "`", "="])
    ).map("".join)
)
def test_a_link_is_found_on_its_line_and_outside_code(text):
    lines = text.split("\n")
    assert len(markdown.prose_lines(text)) == len(lines)
    assert all(
        markdown.anchor_key(heading) in markdown.anchors(text)
        for heading in markdown.headings(text)
        if "]" not in heading
    )
    for number, _ in markdown.links(text):
        assert "]" in lines[number - 1]
        assert number not in markdown.fenced_lines(text)
