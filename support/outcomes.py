"""Outcomes that hold every kind of evidence, for the tests of what shows them."""

from judge_hook.core.records import (
    Coverage,
    Defect,
    Execution,
    FailedTest,
    Finding,
    Lookup,
    Outcome,
    Proof,
    Provenance,
    Requirement,
    Round,
    ScriptResult,
    SuiteRun,
    Usage,
)

ISSUE = "Floor division drops a partly filled last page: 5 items at size 2 give 2 pages."
SCRIPT = "python - <<'END'\nfrom paging import page_count\nassert page_count([1, 2, 3, 4, 5], 2) == 3\nEND"
LOCAL = Provenance(bases=["b" * 40], settings="s", in_hook=True, worktree="", command="c")
NO_SANDBOX = Execution(not_run="no_sandbox", why="bubblewrap is missing", fix="sudo apt install bubblewrap")
LOOKUPS = [
    Lookup(turn=1, tool="search", subject="page_count("),
    Lookup(turn=1, tool="read", subject="views.py:1-80"),
    Lookup(turn=1, tool="read", subject="gone.py", error="there is no such file"),
    Lookup(turn=2, tool="run", subject="python -c 'import views'"),
]
REQUIREMENTS = [
    Requirement(text="Add page_count", met=True, path="paging.py", line=6),
    Requirement(text="Count a partly filled page", met=False),
]


def defect(issue=ISSUE, **fields):
    usual = {
        "dimension": "semantic",
        "quote": "return len(items) // size",
        "suggestion": "Round up.",
        "found_in": "change",
        "path": "paging.py",
        "line": 7,
        "severity": "major",
    }
    return Defect(issue=issue, **usual | fields)


def proven(status="reproduced", why=None, script=SCRIPT, base="3 pages", head="AssertionError", **fields):
    """A defect whose script was run."""
    proof = Proof(
        status=status,
        why=why,
        base=ScriptResult(exit_code=1 if why == "fails_on_both" else 0, output=base),
        head=ScriptResult(exit_code=0 if status == "not_shown" else 1, output=head),
    )
    return defect(reproducer=script, proof=proof, **fields)


def remark(severity="minor", issue="The docstring says rows.", **fields):
    return defect(issue, severity=severity, **{"quote": f"# {severity}", "line": 2} | fields)


def failed_test(output="E  assert 2 == 3", severity="block"):
    return Finding(
        rule="test-failure",
        severity=severity,
        path="test_paging.py",
        message="test_last_page passed before this change and fails now",
        test=FailedTest(id="test_paging.py::test_last_page", output=output),
    )


def suite(status="passed", **fields):
    return Execution(sandbox="bubblewrap", tests=SuiteRun(command="pytest -q", status=status, **fields))


def round_of(verdict, *defects, mode="deep", **fields):
    score = {"accept": 4, "improve": 3, "reject": 1}.get(verdict)
    usual = {
        "model": f"openai/{mode}",
        "scores": {"semantic": score} if score else {},
        "average": score,
        "reasoning": f"The {mode} judge's summary.",
    }
    return Round(mode=mode, verdict=verdict, improvements=list(defects), **usual | fields)


def outcome_of(verdict, *rounds, reasons=None, **fields):
    usual_reasons = {"accept": [], "reject": ["low_semantic"], "escalate": ["ambiguous"]}
    usual = {
        "task_id": "paging",
        "head": "60e56aa9" * 5,
        "digest": "d",
        "scores": rounds[-1].scores if rounds else {},
        "average": rounds[-1].average if rounds else None,
        "coverage": Coverage(judged=["paging.py"] if rounds else []),
        "usage": Usage(calls=len(rounds), seconds=2),
        "judge_prompt_version": "1",
        "rubric_version": "1",
    }
    reasons = usual_reasons[verdict] if reasons is None else reasons
    return Outcome(verdict=verdict, reasons=reasons, rounds=list(rounds), **usual | fields)


def with_everything(**fields):
    """A reject with a reproduced defect, which two rounds found, and one of each other thing."""
    quick = round_of("reject", defect("It rounds down."), defect("It is slow.", quote="for"), mode="quick")
    deep = round_of(
        "reject",
        proven(),
        proven("not_shown", issue="A size of 1 crashes.", quote="size = 1", line=9, script="true"),
        remark(),
        remark("older", "A size of 0 divides by zero."),
        lookups=LOOKUPS,
        requirements=REQUIREMENTS,
    )
    usual = {"reasons": ["reproduced"], "provenance": LOCAL, "execution": suite(passed=14, skipped=1)}
    return outcome_of("reject", quick, deep, **usual | fields)


def hostile_outcome(text):
    """An outcome with this text in every field that a change, a model or a script can fill."""
    words = {"issue": f"i{text}", "dimension": text, "suggestion": f"s{text}", "path": f"p{text}"}
    run = {"script": f"s{text}", "base": f"b{text}", "head": f"h{text}"}
    deep = round_of(
        "reject",
        proven(quote=f"q{text}", **words, **run),
        proven("not_shown", quote=f"n{text}", **words | {"issue": f"n{text}"}, **run),
        remark(issue=f"r{text}", path=f"p{text}"),
        model=text,
        reasoning=f"r{text}",
        lookups=[
            *(Lookup(turn=1, tool=tool, subject=f"l{text}") for tool in ("read", "search", "run")),
            Lookup(turn=1, tool="request", subject=".", error=f"e{text}"),
        ],
        requirements=[Requirement(text=text, met=met, path=f"p{text}", line=1) for met in (True, False)],
    )
    quick = round_of("reject", defect(f"d{text}", quote=f"d{text}"), mode="quick")
    finding = Finding(rule="r", severity="review", path=f"p{text}", line=1, message=text, quote=f"q{text}")
    execution = suite("stopped", why=text, nearest=[f"t{text}"])
    return outcome_of(
        "reject",
        quick,
        deep,
        reasons=["reproduced", f"forbidden:{text}"],
        task_id=text,
        findings=[finding, failed_test(f"o{text}")],
        coverage=Coverage(judged=[f"p{text}"], skipped=[{"path": f"p{text}", "why": "binary"}]),
        execution=execution,
        notes=[text],
        provenance=LOCAL,
    )
