"""The rule as a push meets it, with no tool but bash. test_tools.py has the languages' own parsers."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.rules.common import python_code, trees
from judge_hook.rules.common.parsing.examine import problem_in
from judge_hook.rules.common.parsing.problem import Code
from support.changes import code_cell, notebook

BLOCK, NOTE, CLEAN = {"block syntax"}, {"note syntax"}, set()
SAMPLES = {
    "a.py": "def f(a):\n    return [a]\n",
    "a.js": "function f(a) {\n  return [a];\n}\n",
    "a.ts": "function f(a: number) {\n  return [a];\n}\n",
    "a.tsx": "function f(a: number) {\n  return [a];\n}\n",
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
LANGUAGES_WITH_BLOCKS = "a.js a.ts a.tsx a.go a.rs A.java A.cs a.rb a.php a.kt a.sh".split()


@pytest.fixture
def syntax(found):
    """The severities that this rule alone gives."""

    def run(before, after):
        return {f"{one.severity} syntax" for one in found(before, after) if one.rule == "syntax"}

    return run


def test_each_language_blocks_what_the_change_broke(found):
    bad = {path: text.replace("]", "", 1) for path, text in SAMPLES.items()}
    for before in (SAMPLES, {}):
        findings = found(before, bad)
        assert {one.path: one.severity for one in findings} == dict.fromkeys(SAMPLES, "block")
    assert found(bad, {path: text + "\n" for path, text in bad.items()}) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_crlf_change_nothing(found, encoding):
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in SAMPLES.items()}
    assert found({}, saved) == []


def test_a_file_cut_off_inside_a_block(found):
    cut = {path: SAMPLES[path].rstrip().rpartition("\n")[0] + "\n" for path in LANGUAGES_WITH_BLOCKS}
    assert {one.path: one.severity for one in found({}, cut)} == dict.fromkeys(cut, "block")


@pytest.mark.parametrize("frame", ["```text\n{}```\n", "Here is the file:\n\n```\n{}```\n", "{}```\n"])
def test_a_markdown_fence_around_source(found, frame):
    paths = ["a.py", "a.go", "a.rs", "A.java", "a.json", "a.yml"]
    if frame.startswith("```"):
        paths = [path for path in SAMPLES if "." in path]
    findings = found({}, {path: frame.format(SAMPLES[path]) for path in paths})
    assert {one.path for one in findings if one.severity == "block" and "fence" in one.message} == set(paths)


def test_damage_is_found_in_a_file_that_the_grammar_never_could_read(syntax):
    gap = 'fun f() {\n  open = true\n  g("{")\n}\n'
    assert syntax({"a.kt": gap}, {"a.kt": gap + "// a\n"}) == CLEAN
    assert syntax({"a.kt": gap}, {"a.kt": gap.removesuffix("}\n")}) == BLOCK


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.kt", 'fun f() {\n  open = true\n  print("{ ${"}"} (")\n}\n'),
        ("a.kt", "class A {\n  val a: List<Int>\n    field = mutableListOf()\n}\n"),
        ("a.js", "const a = String.raw`C:\\users {`;\nconst b = /[({]/;\n"),
        ("a.go", "package a\n\nvar a = new(*p + 1)\nvar b = '{'\n"),
        (
            "A.java",
            'class A {\n  boolean f(Object a) { return a instanceof P(final int b) && "{" != a; }\n}\n',
        ),
        ("a.tsx", 'type T = A & { a: 1 };\nconst a = <a href="?a=1&b=2">1) it\'s A & B</a>;\n'),
        ("a.ts", 'export type * from "a";\nconst a = f<typeof import("{")>();\n'),
        ("a.rs", 'unsafe extern "C" {\n    pub safe fn f();\n}\nconst A: &str = r#"{"#;\n'),
        ("A.cs", "class A {\n#if B\n  void F() {\n#else\n  void G() {\n#endif\n  }\n}\n"),
        ("a.js", '.pragma library\n.import "b.js" as B\nvar a = 1\n'),
        ("a.js", "#target photoshop\nvar a = 1;\n"),
        ("a.py", "# %%\n%pip install a\n!ls (\n"),
        ("a.py", 'print "a"\n'),
        ("a.py", "#!/usr/bin/env python2\na = `1`\n"),
        ("a.sh", "tail -n +3 $0 | tar x\nexit 0\n) payload (\n"),
        ("a.sh", "# for zsh\nfor a (1 2) echo $a\n"),
        ("a.blade.php", "@extends('a')\n<?php if ($a): ?>\n@endif\n"),
        (".babelrc", "{ presets: ['a'] }\n"),
        ("a.json", '{"a": "b\tc"}\n'),
        ("a.yml", 'a: {{ b | c("d") }}: e: [\n'),
        ("a.json", 'var data = {"a": 1};\n'),
        ("a.json", '{"_id": ObjectId("1")}\n'),
        ("a.json", '{"a": $input.json("$")}\n'),
        ("a.yml", "%YAML:1.0\na: 1\n"),
        ("a.py", "## Script (Python) a\nreturn 1\n"),
        ("load/has-error/a.json", '{"a": }\n'),
        ("src/intro.js", "(function () {\n"),
        ("skeleton/a.go", "package a {\n"),
        ("a.template.json", '{"a": ???}\n'),
    ],
)
def test_what_may_be_valid_never_blocks(syntax, path, text):
    assert syntax({}, {path: text}) <= NOTE


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "a = '\\d'\n"),
        ("a.py", "class {{ name }}:\n    a = 1\n"),
        ("A.java", "package ${package};\nclass $name$ {}\n"),
        ("tsconfig.json", '{"a": [1,],}'),
        ("data.json", '// why\n{"url": "http://a/*", /* b */ "c": 1}'),
        ("events.json", '{"a": 1}\n{\n  "a": 2\n}\n'),
        ("empty.json", ""),
        ("a.json", '{"port": ${PORT}, "b": {{ b }}, "c": $C, "d": #{D}#, "e": <your value>}'),
        ("a.json", '---\nlayout: null\n---\n{"a": 1}\n'),
        ("a.json", "---\n---\n[{% for a in b %}1,{% endfor %}]\n"),
        ("a.js", "---\r\ntitle: A b\r\n---\r\nvar a = 1;\r\n"),
        ("a.toml", "a = {\n  b = 1,\n}\n"),
        ("chart/a.yaml", "{{- if .Values.on }}\na: {{ .b }}-c\n{{- end }}\n"),
        ("a.yaml", "a: !Ref b\n---\nc: &d 1\n"),
        ("a.sh", "case $1 in @(a|b)) echo ${1@Q};; esac\n"),
        ("a.php", "```\n<?= $a ?>\n```\n"),
    ],
)
def test_valid_files_and_templates_draw_no_finding(syntax, path, text):
    assert syntax({}, {path: text}) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("latin-1", "café"), ("shift_jis", "一覧表"), ("big5", "成功"), ("gbk", "乗"), ("iso2022_jp", "あ表")],
)
def test_a_legacy_encoding_gives_the_same_result_as_utf_8(found, encoding, word):
    texts = {
        "a.py": f'a = ["{word}", "{word}\\""]\n',
        "a.json": f'["{word}", "{word}\\""]\n',
        "A.java": f'class A {{\n  String[] a = {{"{word}"}};\n}}\n',
    }
    good = {path: text.encode(encoding) for path, text in texts.items()}
    assert found({}, good) == []
    findings = found(good, {path: data[:-2] for path, data in good.items()})
    assert {one.path: one.severity for one in findings} == dict.fromkeys(texts, "block")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"\0GITCRYPT\0" + bytes(range(32, 256)), "encrypted"),
        (b"$ANSIBLE_VAULT;1.1;AES256\n6162\n", "encrypted"),
        (b"-----BEGIN AGE ENCRYPTED FILE-----\nYQ==\n", "encrypted"),
        (b"YWJj+" * 20 + b"==\n", "encoded"),
        (b"../shared/a.json", "a pointer"),
        (b'<?xml version="1.0"?>\n<TS/>\n', "markup"),
        ('{"a": 1}\n'.encode("utf-16-le"), "not text"),
    ],
    ids=range(7),
)
def test_the_content_counts_for_more_than_the_suffix(content, kind):
    problem = problem_in(Code("json", "a.json", content.decode(errors="replace")))
    assert not problem.is_certain
    assert kind in problem.message


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f():\nreturn 1\n"),
        ("a.py", "a = 1\nreturn a\n"),
        ("a.py", "if a\n    pass\n"),
        ("a.py", 'a = f"{1}"\nprint(a=1, 2)\n'),
        ("a.py", 'print(f"{1}"\n'),
        ("a.py", "a = 1\0\n"),
        ("data.json", '{"a": 1,}'),
        ("tsconfig.json", '{"a": 1 "b": 2}'),
        ("a.ipynb", '{"cells": ['),
        (".github/workflows/test.yml", "a: [1\n"),
        ("package.json", '// no\n{"a": 1}'),
        ("tests/test_syntax.py", "def test(:\n"),
        ("src/main/java/com/example/A.java", "class A {\n"),
        ("a.tsx", "function f() {\n  return <a style={{ a: 1 }} />;\n"),
    ],
)
def test_broken(syntax, path, text):
    assert syntax({}, {path: text}) == BLOCK


def test_without_the_languages_tool_an_objection_is_only_a_note(found):
    (finding,) = found({}, {"a.go": "package a\n\nvar a = = 1\n"})
    assert (finding.severity, finding.line) == ("note", 3)
    assert finding.message.startswith("the file may not parse")


@pytest.mark.parametrize(
    ("since", "text"),
    [
        ((3, 12), "type Pair[T] = tuple[T, T]\n"),
        ((3, 12), 'a = {}\nb = f"{a["x"]}"\nc = f"{\n  a\n}"\n'),
        ((3, 12), 'print(\n    1,\n    f"{dict()["#"]}",\n)\n'),
        ((3, 12), 'a = f"{{1: {dict()["b"]}}}"\n'),
        ((3, 13), "def f[T = int](a: T): return a\n"),
        ((3, 14), 'a = t"{1}"\n'),
        ((3, 14), "try:\n    print()\nexcept OSError, KeyError:\n    raise\n"),
        ((3, 15), "lazy import json\n"),
        ((3, 15), "a = [*b for b in []]\n"),
    ],
)
def test_newer_python_is_said_to_be_unchecked_on_every_change(found, since, text):
    if sys.version_info >= since:
        pytest.skip("this Python reads it")
    (finding,) = found({"a.py": text}, {"a.py": text + "print(1)\n"})
    assert (finding.rule, finding.severity) == ("syntax", "note")
    assert "were not checked" in finding.message


def test_a_project_on_a_newer_python_is_blocked_only_for_what_no_version_allows(syntax):
    project = {"pyproject.toml": '[project]\nrequires-python = ">=3.99"\n'}
    assert syntax(project, {"a.py": "a = None ?? 1\n"}) == NOTE
    assert syntax(project, {"a.py": "def f():\nreturn 1\n"}) == BLOCK
    assert syntax(project, {"a.py": "type A = int\nb = [\n    1,\n"}) == BLOCK


@pytest.mark.parametrize(
    "path", ["tests/fixtures/a.py", "testdata/a.go", "test/a.json", "tests/invalid_a.js", "docs/a.rs"]
)
def test_what_may_be_broken_on_purpose_is_a_note(syntax, path):
    assert syntax({}, {path: "{ (\n"}) == NOTE


def test_a_file_past_the_limit_escalates_by_name(found):
    findings = found({}, {"big.js": "a = 1;" * 200_000, "b.py": "def (:\n"})
    found_by_rule = [(one.severity, one.path, one.reason) for one in findings if one.rule == "syntax"]
    assert found_by_rule == [("block", "b.py", ""), ("review", "big.js", "rule_error")]


def test_dense_python_gets_the_grammar_and_denser_still_a_person(said, monkeypatch):
    monkeypatch.setattr(python_code, "MAX_PYTHON_TOKENS", 20)
    monkeypatch.setattr(trees, "MAX_GRAMMAR_TOKENS", 100)
    assert said({}, {"a.py": "dense = [" + "1," * 20 + "]\n"}) == NOTE
    assert said({}, {"a.py": "dense = [" + "1," * 20 + "\n"}) == BLOCK
    assert said({}, {"a.py": "dense = [" + "1," * 60 + "]\n"}) == {"review rule_error"}


@given(st.sampled_from(["python", "json", "toml", "yaml", "tsx", "ruby"]), st.text('{}[]()"\\/*,:\n a1#é=f`'))
def test_a_problem_lies_in_the_text(language, text):
    problem = problem_in(Code(language, "a", text))
    assert problem is None or 1 <= problem.line <= text.count("\n") + 1


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x = 1\nprint(sum([x, 2]", BLOCK),
        ("%matplotlib inline\n!pip install (\nprint(sum([1, 2]", BLOCK),
        ("answer = # your code here", NOTE),
        ("for x in y:\nprint(x)", NOTE),
        ("%%bash\ncase $x in a) ;; esac", CLEAN),
        ("if True:\n    !ls (\nfiles = !ls\nlen?", CLEAN),
        ("x = (5\n     % 3,\n     1\n     != 2)", CLEAN),
        ("pip install numpy", CLEAN),
        ("%timeit f(a,\n          b)", CLEAN),
        ("    x = 1\n    await f(x)", CLEAN),
        (">>> print(1)\n1", CLEAN),
    ],
)
def test_a_notebooks_cells(said, source, expected):
    assert said({}, {"a.ipynb": notebook(code_cell("x = 1"), code_cell(source))}) == expected


def test_a_broken_cell_is_found_at_its_line_in_the_file(found):
    text = notebook(code_cell("# (", kind="markdown"), code_cell("x = 1\nprint(sum([x, 2]"))
    (finding,) = found({"a.ipynb": notebook(code_cell("x = 1"))}, {"a.ipynb": text})
    assert "print(sum" in text.splitlines()[finding.line - 1]


def test_cells_that_were_broken_or_are_meant_to_be_or_are_not_python(said):
    broken = code_cell("print(1")
    assert said({"a.ipynb": notebook(broken)}, {"a.ipynb": notebook(code_cell("x = 1"), broken)}) == CLEAN
    tagged = broken | {"metadata": {"tags": ["raises-exception"]}}
    shown = code_cell("print(2", {"output_type": "error", "ename": "SyntaxError"})
    assert said({}, {"a.ipynb": notebook(tagged, shown)}) == CLEAN
    assert said({}, {"a.ipynb": notebook(broken).replace("python3", "bash")}) == CLEAN
