import re

import pytest

from judge_hook import JudgeError
from judge_hook.config import load_config
from judge_hook.config.rules import BUILT_IN_RULES
from judge_hook.rules import syntax
from support.repo import PROJECT

BROKEN = {"a.json": "{"}
NO_PRINT = """
[[rules.pattern]]
name = "no-print"
regex = '\\bprint\\(.*\\)$|\\bprint\\(.*#'
paths = ["src/**"]
message = "use the logger"
"""
EXCUSE = "# judge: " + "allow no-print"


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ('off = ["syntax"]', set()),
        ('severity.syntax = "review"', {"review syntax"}),
        ('exclude.syntax = ["*.json"]', set()),
        ('exclude.syntax = ["b/"]', {"block syntax"}),
    ],
)
def test_settings(said, setting, expected):
    assert said({}, BROKEN, f"[rules]\n{setting}") == expected


def test_a_severity_raises_usual_findings_but_not_doubtful_ones(said):
    files = {"fixtures/a.json": "{", "a.rs": "fn f() { todo!" + "() }\n"}
    assert said({}, files, '[rules.severity]\nstub = "block"\nsyntax = "block"') == {
        "block stub",
        "note syntax",
    }


@pytest.mark.parametrize(
    "setting", ['off = ["sensitive"]', 'severity.sensitive = "note"', 'exclude.sensitive = ["*"]']
)
def test_the_gates_own_files_always_need_review(said, setting):
    config = f'exclude = ["*"]\n[rules]\n{setting}\n'
    assert said({}, {".judge.toml": config}, config) == {"review sensitive"}
    steps = "on: push\n" + "# a\n" * 9 + "run: judge-hook github\n"
    path = ".github/workflows/a.yml"
    assert said({path: steps}, {path: steps.replace("push", "fork")}, config) == {"review sensitive"}


def test_a_pattern_rule_sees_new_lines_in_its_paths(found):
    after = {
        "src/a.py": "if 1:\n    print(1)\nprint(2)\n",
        "b.py": "print(3)\n",
        "src/c.txt": "x " * 3000 + "print(4)",
    }
    findings = found({"src/a.py": "print(1)\n"}, after, NO_PRINT)
    assert [(one.path, one.line) for one in findings] == [("src/a.py", 3), ("src/c.txt", 1)]
    assert (findings[0].rule, findings[0].severity, findings[0].message) == (
        "no-print",
        "block",
        "use the logger",
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", f"print(1)  {EXCUSE}\n", ["review"]),
        ("", f"{EXCUSE}\nprint(1)\n", ["review"]),
        (f"print(1)  {EXCUSE}\n", f"print(2)  {EXCUSE}\n", []),
        (f"{EXCUSE}\nprint(1)\n", f"{EXCUSE}\nprint(2)\nprint(3)\n", ["block"]),
        (f"print(1)  {EXCUSE}\n", f"print(1)  {EXCUSE}\nprint(2)\n", ["block"]),
        (f"print(1)  {EXCUSE}\n", f"print(1)  {EXCUSE}\nprint(2)  {EXCUSE}\n", ["review"]),
        ("", f"print(1)  {EXCUSE}s\n", ["block"]),
    ],
)
def test_excuses(found, old, new, expected):
    findings = found({"src/a.py": old}, {"src/a.py": new}, NO_PRINT)
    assert [one.severity for one in findings if one.rule == "no-print"] == expected


def test_a_crash_names_its_file_spares_the_others_and_ignores_severity(found, monkeypatch):
    real = syntax.problem_in
    monkeypatch.setattr(syntax, "problem_in", lambda code: real(code) or 1 / 0)
    findings = found({}, {"0.json": "{}"} | BROKEN, '[rules.severity]\nsyntax = "note"')
    assert [(one.path, one.severity) for one in findings] == [("0.json", "review"), ("a.json", "note")]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[rules]\noff = ["weakened_test"]', "did you mean 'weakened-test'"),
        ('[rules.severity]\nstub = "error"', "'block', 'review' or 'note'"),
        (NO_PRINT.replace("\\(", "("), "the regex of no-print is not valid"),
        (NO_PRINT.replace("no-print", "secret"), "not that of a built-in rule"),
    ],
)
def test_bad_settings_get_one_message(config, message):
    with pytest.raises(JudgeError, match=message):
        load_config(config.encode(), ".judge.toml", {})


def test_the_docs_cover_each_rule_and_their_settings_load():
    page = (PROJECT / "docs/rules.md").read_text(encoding="utf-8")
    assert all(re.search(rf"^### .*`{name}`", page, re.M) for name in BUILT_IN_RULES)
    for example in re.findall(r"(?s)```toml\n(.*?)```", page):
        load_config(example.encode(), "rules.md", {})
