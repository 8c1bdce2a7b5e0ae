import pytest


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
