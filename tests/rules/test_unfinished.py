"""elision and stub."""

import pytest

BODY = "a = 1\nb = 2\nc = 3\nd = 4\n"


@pytest.mark.parametrize(
    ("path", "comment"),
    [
        ("a.py", "# ... rest of the file unchanged ..."),
        ("a.py", "# (Other methods remain the same)"),
        ("a.py", "# 其余代码保持不变"),
        ("a.js", "// ... existing code ..."),
        ("a.js", "/* Rest of the implementation */"),
        ("a.rb", "# remaining tests omitted for brevity"),
        ("a.md", "[Rest of the document unchanged]"),
        ("a.html", "<!-- ... rest of the content ... -->"),
    ],
)
def test_code_replaced_by_a_comment(said, path, comment):
    assert said({path: "z = 0\n" + BODY}, {path: f"z = 0\n{comment}\n"}) == {"block elision"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "# The rest of the file is read lazily.\n"),
        ("a.py", "# Existing code relies on this order...\n"),
        ("a.py", 'PROMPT = """\n# ... existing code ...\n"""\n'),
        ("a.js", "f(\n  ...existing\n);\n"),
        ("a.md", "```js\n// ... existing code ...\n```\n"),
    ],
)
def test_ordinary_comments_and_examples(said, path, text):
    assert said({}, {path: text}) == set()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'def f(\n    a,\n):\n    """Do it."""\n    pass\n'),
        ("a.py", "def f(): ...\n"),
        ("a.py", "def f():\n    raise NotImplementedError\n"),
        ("a.py", "def f():\n    # TODO\n    return None\n"),
        ("a.ts", "function f() {\n  throw new Error('Not implemented');\n}\n"),
        ("a.js", "function f() {\n  // TODO\n  return null;\n}\n"),
        ("a.go", 'package a\n\nfunc f() {\n\tpanic("not implemented")\n}\n'),
        ("a.rs", "fn f() {\n    todo!()\n}\n"),
        ("A.java", 'class A {\n  void f() {\n    throw new UnsupportedOperationException("TODO");\n  }\n}\n'),
        ("A.cs", "class A {\n  void F() => throw new NotImplementedException();\n}\n"),
        ("a.rb", "def f\n  # TODO\nend\n"),
        ("a.php", "<?php\nfunction f()\n{\n    // your code here\n}\n"),
        ("a.kt", "fun f(): Int = TODO()\n"),
        ("a.sh", "f() {\n  # TODO\n  :\n}\n"),
    ],
)
def test_stubs(said, path, text):
    assert said({}, {path: text}) == {"note stub"}


@pytest.mark.parametrize(
    "text",
    [
        "class A(Exception):\n    pass\n",
        "def f():\n    try:\n        f()\n    except OSError:\n        pass\n",
        "import abc\nclass A:\n    @abc.abstractmethod\n    def f(self):\n        raise "
        "NotImplementedError\n",
        "from typing import Protocol\nclass A(Protocol):\n    def f(self): ...\n",
        "def f(a):\n    # TODO: cache this\n    return a + 1\n",
    ],
)
def test_not_stubs(said, text):
    assert said({}, {"a.py": text}) == set()
