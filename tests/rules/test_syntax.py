import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.rules.common.parsing.examine import problem_in
from judge_hook.rules.common.parsing.problem import Code

SAMPLES = {
    "a.py": "def f(a):\n    return [a]\n",
    "a.js": "function f(a) {\n  return [a];\n}\n",
    "a.ts": "function f(a: number) {\n  return [a];\n}\n",
    "a.tsx": "const f = (a: number) => <b>{[a]}</b>;\n",
    "a.go": "package a\n\nfunc f(a []int) int {\n\treturn 1\n}\n",
    "a.rs": "fn f(a: u8) -> Vec<u8> {\n    vec![a]\n}\n",
    "A.java": "class A {\n  int[] a;\n}\n",
    "A.cs": "class A {\n  int[] a;\n}\n",
    "a.rb": "def f(a)\n  [a]\nend\n",
    "a.php": "<?php\nfunction f($a) {\n  return [$a];\n}\n",
    "a.kt": "fun f(a: IntArray): Int {\n  return a[0]\n}\n",
    "a.sh": "if [[ -f a ]]; then\n  echo a\nfi\n",
    "bin/tool": "#!/usr/bin/env python3\nprint([1])\n",
    "a.json": '{"a": [1]}\n',
    "a.toml": "a = [1]\nb = 2\n",
    "a.yml": "a: [1]\nb: ${{ c }}\n",
}


@pytest.mark.parametrize("path", SAMPLES)
def test_each_language(said, path):
    good = SAMPLES[path]
    bad = good.replace("]", "", 1)
    assert said({}, {path: good}) == said({}, {path: "\ufeff" + good.replace("\n", "\r\n")}) == set()
    assert said({path: good}, {path: bad}) == said({}, {path: bad}) == {"block syntax"}
    assert said({path: bad}, {path: bad + "\n"}) == set()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "type Pair[T] = tuple[T, T]\n"),
        ("a.py", "def f[T = int](a: T): return a\n"),
        ("a.py", 'a = {}\nb = f"{a["x"]}"\nc = f"{\n  a\n}"\n'),
        ("a.py", 'a = t"{1}"\ntry:\n    print(a)\nexcept OSError, KeyError:\n    raise\n'),
        ("a.py", "lazy import json\n"),
        ("a.py", "a = '\\d'\n"),
        ("a.py", "# coding: latin-1\né = 1\n".encode("latin-1")),
        ("a.py", "class {{ name }}:\n    a = 1\n"),
        ("tsconfig.json", '{"a": [1,],}'),
        ("data.json", '// why\n{"url": "http://a/*", /* b */ "c": 1}'),
        ("events.json", '{"a": 1}\n{"a": 2}\n'),
        ("empty.json", ""),
        ("a.json", '{"port": ${PORT}, "b": {{ b }}}'),
        ("a.toml", "a = {\n  b = 1,\n}\n"),
        ("chart/a.yaml", "{{- if .Values.on }}\na: {{ .b }}-c\n{{- end }}\n"),
        ("a.yaml", "a: !Ref b\n---\nc: &d 1\n"),
        ("a.ts", 'export type * from "node:fs";\ninterface A<in out T> {}\n'),
        ("a.jsx", 'const a = <a href="x?a=1&b=2">A & B</a>;\n'),
        ("a.go", "package a\n\nvar a = new(1 + 2)\n"),
        ("a.rs", 'unsafe extern "C" {\n    pub safe fn f();\n}\n'),
        ("a.kt", "class A { fun f() = 1 }\n"),
        ("a.sh", "case $1 in @(a|b)) echo ${1@Q};; esac\n"),
    ],
)
def test_valid_though_a_parser_may_object(said, path, text):
    assert said({}, {path: text}) == set()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f():\nreturn 1\n"),
        ("a.py", "a = 1\nreturn a\n"),
        ("a.py", 'print(f"{1}"\n'),
        ("a.py", "a = 1\0\n"),
        ("data.json", '{"a": 1,}'),
        (".github/workflows/test.yml", "a: [1\n"),
        ("package.json", '// no\n{"a": 1}'),
        ("tests/test_syntax.py", "def test(:\n"),
        ("src/main/java/com/example/A.java", "class A {\n"),
    ],
)
def test_broken(said, path, text):
    assert said({}, {path: text}) == {"block syntax"}


@pytest.mark.parametrize(
    "path", ["tests/fixtures/a.py", "testdata/a.go", "test/a.json", "tests/invalid_a.js", "docs/a.rs"]
)
def test_what_may_be_broken_on_purpose_is_a_note(said, path):
    assert said({}, {path: "{ (\n"}) == {"note syntax"}


def test_a_file_past_the_limit_escalates_by_name(found):
    findings = found({}, {"big.js": "a = 1;\n" * 200_000, "b.py": "def (:\n"})
    assert [(one.severity, one.path, one.reason) for one in findings] == [
        ("block", "b.py", ""),
        ("review", "big.js", "rule_error"),
    ]


@given(st.sampled_from(["python", "json", "toml", "yaml", "tsx"]), st.text('{}[]()"\\/*,:\n a1#é=f'))
def test_a_problem_lies_in_the_text(language, text):
    problem = problem_in(Code(language, "a", text))
    assert problem is None or 1 <= problem.line <= text.count("\n") + 2
