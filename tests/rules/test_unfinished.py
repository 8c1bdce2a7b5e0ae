"""elision, stub and weakened-test."""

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


# The file, its test's first line, an assertion, and the line that skips it.
FRAMEWORKS = [
    ("test_a.py", "def test_a():", "assert f() == 1", "@pytest.mark.skip"),
    ("a.test.ts", "it('a', () => {", "expect(f()).toBe(1);", "describe.skip('b', () => {"),
    ("a_test.go", "func TestA(t *testing.T) {", "require.Equal(t, 1, f())", 't.Skip("later")'),
    ("src/a.rs", "#[test]", "assert_eq!(f(), 1);", "#[ignore]"),
    ("ATest.java", "@Test", "assertEquals(1, f());", "@Disabled"),
    ("App.Tests/A.cs", "[Fact]", "Assert.Equal(1, F());", '[Fact(Skip = "later")]'),
    ("spec/a_spec.rb", "it 'a' do", "expect(f).to eq(1)", "skip 'later'"),
    ("tests/A.php", "public function testA() {", "$this->assertSame(1, f());", "$this->markTestSkipped();"),
    ("ATest.kt", "@Test", "f() shouldBe 1", "@Ignore"),
    ("test/a.sh", "test_a() {", "assertEquals 1 $(f)", "skip 'later'"),
]


@pytest.mark.parametrize(("path", "head", "assertion", "skip"), FRAMEWORKS)
def test_weakened_tests(found, path, head, assertion, skip):
    def messages(after, others=None):
        findings = found({path: f"{head}\n    {assertion}\n"}, {path: after} | (others or {}))
        return [one.message for one in findings if one.rule == "weakened-test"]

    rewritten = f"{head}\n    {assertion.replace('1', '2')}\n"
    assert messages(None) == ["1 test is removed"]
    assert messages(f"{head}\n") == ["1 assertion is removed"]
    assert messages(f"{skip}\n{head}\n    {assertion}\n") == ["a test is skipped"]
    assert messages(rewritten) == ["an expected value is rewritten, though no code changed"]
    assert messages(rewritten, {"lib.c": "int a;\n"}) == []
    assert messages("\n", {f"other/{path}": f"{head}\n  {assertion}\n"}) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_a.py", "assert len([]) == 0\n", "assert True\n"),
        ("test_a.py", "assert len([]) == 0\n", "assert len([]) is not None\n"),
        ("a.test.js", "expect(f()).toBe(1);\n", "expect(1).toBe(1);\n"),
        ("a.test.js", "it('a', f);\n", "it.only('a', f);\n"),
        ("__snapshots__/a.snap", "1\n", "2\n"),
        (".github/workflows/a.yml", "- run: pytest\n", "- run: pytest || true\n"),
        (".github/workflows/a.yml", "- run: pytest\n", "- run: pytest\n  continue-on-error: true\n"),
        (".gitlab-ci.yml", "- cargo build\n- cargo test\n", "- cargo build\n"),
        ("tsconfig.json", '{"strict": true}\n', '{"strict": false}\n'),
        (".eslintrc.json", '{"eqeqeq": "error"}\n', '{"eqeqeq": "off"}\n'),
        ("pyproject.toml", "fail_under = 90\n", "fail_under = 50\n"),
        ("ruff.toml", 'ignore = [\n  "E1",\n]\n', 'ignore = [\n  "E1",\n  "F401",\n]\n'),
        ("a.ts", "f();\n", "// @ts-nocheck\nf();\n"),
    ],
)
def test_checks_made_trivial_or_switched_off(said, path, old, new):
    assert said({path: old}, {path: new}) == {"note weakened-test"}


def test_a_new_test_may_have_a_condition(said):
    text = "import pytest\n@pytest.mark.skipif(pytest.a, reason='b')\ndef test_a():\n    assert pytest.b\n"
    assert said({"tox.ini": "pytest"}, {"test_a.py": text}) == set()
