"""What a reproducer's proof does to a verdict. The scripts' results are scripted too."""

import pytest

from judge_hook.core.records import Proof, ScriptResult
from judge_hook.decide import History, decide
from judge_hook.evidence.scripts import Comparison
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from judge_hook.git.task import Task, case_for
from judge_hook.judges.hearing import Evidence, hear
from judge_hook.setup import load_setup
from judge_hook.store.calibration import Standing
from support.model_server import ACCEPT, IMPROVE, error, verdict
from support.replies import asks, finds
from support.samples import BAD, BUG, GOOD

PASSES, FAILS = ScriptResult(exit_code=0, output="got 2"), ScriptResult(exit_code=1, output="got 4")
PROOFS = {
    "regression": Proof(status="reproduced", base=PASSES, head=FAILS),
    "passes": Proof(status="not_shown", base=PASSES, head=PASSES),
    "both": Proof(status="unproven", why="fails_on_both", base=FAILS, head=FAILS),
    "flaky": Proof(status="unproven", why="varies", base=PASSES, head=FAILS),
}
TASK = "Make mean return the arithmetic mean"
UNSURE = verdict(4, p=70)


class ScriptedRunner:
    hint = "The tests run with pytest."

    def compare(self, script, seconds):
        return Comparison(PROOFS[script].base, PROOFS[script].head)

    def reproduce(self, script, seconds):
        return PROOFS[script]


def with_script(name, **more):
    return finds(BUG, reproducer=name, **more)


@pytest.fixture
def ruling_on(repo, model):
    repo.land({"stats.py": GOOD})
    repo.commit({"stats.py": BAD})

    def ruling_on(*script):
        model.says(*script)
        repository = Repository(repo.path)
        setup = load_setup(repository)
        case = case_for(range_change(repository, "HEAD"), Task(TASK), "main")
        evidence = Evidence(runner=ScriptedRunner())
        hearing = hear(case, case.change, setup.panel, setup.policy.attributes, evidence)
        ruling = decide([], hearing, History(), Standing(), setup.panel.rubric)
        assert len(model.requests) == len(script)
        return " ".join([ruling.verdict, *ruling.reasons])

    return ruling_on


TABLE = {
    "a script needs no tiebreaker": ([UNSURE, with_script("regression")], "reject reproduced"),
    "a sure quick reject is still proven": ([finds(BUG), with_script("regression")], "reject reproduced"),
    "and stands if that fails": ([finds(BUG), error(401, "no key")], "reject low_semantic"),
    "a script outranks a mild score": ([IMPROVE, with_script("regression", score=2)], "reject reproduced"),
    "a minor defect never blocks": (
        [IMPROVE, with_script("regression", score=4, severity="minor")],
        "accept",
    ),
    "not shown, and dropped": ([IMPROVE, with_script("passes"), ACCEPT], "accept"),
    "not shown, and mended": (
        [IMPROVE, with_script("passes"), with_script("regression")],
        "reject reproduced",
    ),
    "not shown, and kept": ([IMPROVE, with_script("passes"), with_script("passes")], "escalate ambiguous"),
    "not shown, and kept bare": ([IMPROVE, with_script("passes"), finds(BUG)], "escalate ambiguous"),
    "not shown, and the judge fails": (
        [IMPROVE, with_script("passes"), error(401, "no")],
        "escalate ambiguous",
    ),
    "not shown, and taken up by the tiebreaker": (
        [UNSURE, with_script("passes"), finds(BUG), finds(BUG), finds(BUG)],
        "escalate no_consensus",
    ),
    "fails on both sides, tied to the task": (
        [IMPROVE, *[with_script("both", requirement="the arithmetic mean")] * 2],
        "reject reproduced",
    ),
    "the same, with the output seen in a run": (
        [
            IMPROVE,
            asks({"tool": "run", "script": "both"}),
            with_script("both", requirement="the arithmetic mean"),
        ],
        "reject reproduced",
    ),
    "fails on both sides, tied to nothing": (
        [IMPROVE, *[with_script("both", requirement="words of no task")] * 2],
        "reject low_semantic",
    ),
    "varies": ([IMPROVE, *[with_script("flaky", score=2)] * 2], "escalate ambiguous"),
}


@pytest.mark.parametrize("name", TABLE)
def test_the_table(ruling_on, name):
    script, expected = TABLE[name]
    assert ruling_on(*script) == expected


def test_a_run_shows_both_sides_and_only_four_are_allowed(ruling_on, model):
    runs = [{"tool": "run", "script": name} for name in [*PROOFS, "another"]]
    ruling_on(IMPROVE, asks(*runs), ACCEPT)
    results = model.requests[-1]["messages"][-1]["content"]
    assert "## Before the change: exit 0\ngot 2\n## After the change: exit 1\ngot 4" in results
    assert "## The same before and after the change: exit 1" in results
    assert "a judge may run 4 scripts" in results
    assert ScriptedRunner.hint in model.prompts[1]
