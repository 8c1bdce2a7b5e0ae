"""A run's budget holds across chunks and turns, and never turns into an accept."""

import json
import threading

import pytest

from judge_hook.config.budget import BudgetConfig
from judge_hook.core.records import Fault, Usage
from judge_hook.core.threads import run_all
from judge_hook.providers.allowance import REPLY_TOKENS, Allowance
from judge_hook.providers.base import OWN_HARDWARE, Capacity, Message, Request
from judge_hook.providers.budgeted import Budgeted
from judge_hook.providers.model import Answer, Failure, ModelInfo, Turn
from support.judges import fair
from support.model_server import ACCEPT, IMPROVE, completion
from support.replies import asks, finds
from support.samples import GOOD, numbered
from support.scripted_agent import QuickAgent, run_here

REQUEST = Request("", [Message("user", "x" * 2996)], {})  # estimated at 1,000 tokens
CALL = 1000 + REPLY_TOKENS


class Counting:
    def __init__(self, result, name="anthropic/claude-sonnet-5-5", capacity=None):
        self.info = ModelInfo(name, "", capacity or Capacity())
        self.result, self.calls = result, []

    def ask(self, turn):
        self.calls.append(turn)
        threading.Event().wait(0.005)
        return self.result


def answer(prompt=1000, reply=REPLY_TOKENS, cost=None):
    return Answer("", "", "m", Usage(calls=1, input_tokens=prompt, output_tokens=reply, cost=cost))


def calls_made(model, turns=20, width=None, **budget):
    turn = Turn(REQUEST, str, 30, allowance=Allowance(BudgetConfig(**budget)))
    results = run_all(lambda _: Budgeted(model).ask(turn), range(turns), width)
    refused = [result for result in results if result is not model.result]
    assert all(result.fault.code == "budget_spent" for result in refused)
    return len(model.calls)


def test_turns_in_parallel_stay_under_the_cap():
    assert calls_made(Counting(answer()), tokens=5 * CALL + CALL - 1) == 5


def test_a_turn_waits_for_those_under_way_before_it_is_refused():
    assert calls_made(Counting(answer(reply=10)), tokens=19 * 1010 + CALL) == 20


def test_dollars_are_counted_at_the_models_price_or_as_billed():
    assert calls_made(Counting(answer()), dollars=0.1) == 4  # $0.0225 a call
    assert calls_made(Counting(answer(cost=0.001)), dollars=0.1) == 20


def test_a_model_of_unknown_price_counts_as_the_dearest_and_own_hardware_as_free():
    assert calls_made(Counting(answer(), "azure/mine"), dollars=0.1) == 1  # $0.09 a call
    assert calls_made(Counting(answer(), "ollama/small", OWN_HARDWARE), dollars=0.0001) == 20


def test_a_larger_call_than_expected_raises_what_is_set_aside():
    assert calls_made(Counting(answer(prompt=9000, reply=6000)), width=1, tokens=44_000) == 2


def test_calls_without_counts_are_not_free_unless_the_service_failed():
    def failure(code):
        return Failure(Fault(code=code, message=""), Usage(calls=1))

    assert calls_made(Counting(answer(0, 0)), tokens=2 * CALL) == 4
    assert calls_made(Counting(failure("timeout")), tokens=2 * CALL) == 2
    assert calls_made(Counting(failure("provider_error")), tokens=2 * CALL) == 20


def check(repo):
    return json.loads(run_here(repo, "check", "--format", "json")[1])


def prepare(repo, budget, more="", files=None):
    repo.land({".judge.toml": f"{more}\n[budget]\n{budget}\n"})
    repo.commit(files or {"stats.py": GOOD})


def test_a_spent_budget_escalates_and_names_what_was_not_read(repo, model):
    prepare(repo, "tokens = 35000", files={f"v{n}.py": numbered(1800, f"value_{n}") for n in range(3)})
    outcome = check(repo)
    assert (outcome["verdict"], outcome["reasons"]) == ("escalate", ["budget_spent"])
    assert 0 < outcome["usage"]["input_tokens"] + outcome["usage"]["output_tokens"] <= 35_000
    assert {one["why"] for one in outcome["coverage"]["skipped"]} == {"the budget was spent"}
    assert "raise `tokens` under [budget]" in run_here(repo, "check")[1]


def test_cached_turns_are_free(repo, model):
    prepare(repo, "tokens = 100000")
    assert check(repo)["verdict"] == "accept"
    repo.write({".judge.toml": "[budget]\ntokens = 1\n"})
    assert check(repo)["verdict"] == "accept"
    assert len(model.requests) == 1


@pytest.mark.parametrize(("tokens", "is_told"), [(12_000, True), (100_000, False)])
def test_a_judge_near_the_cap_is_told_to_decide(repo, model, tokens, is_told):
    prepare(repo, f"tokens = {tokens}")
    model.says(IMPROVE, asks({"tool": "read", "path": "README.md"}), ACCEPT)
    assert check(repo)["reasons"] == (["no_verdict"] if is_told else [])


def test_a_quoted_reject_outlasts_the_budget(repo, model):
    prepare(repo, "tokens = 20000", 'confirm = "always"')
    model.says(ACCEPT, completion(finds("return sum(values)"), prompt_tokens=16_000))
    outcome = check(repo)
    assert (outcome["verdict"], outcome["rounds"][-1]["fault"]["code"]) == ("reject", "budget_spent")


def test_what_one_repeat_found_is_shown_though_the_next_was_refused(repo, model):
    prepare(repo, "tokens = 5000", "repeats = 2")
    model.says(completion(finds("return sum(values)", issue="it is no mean"), prompt_tokens=3000))
    code, output, _ = run_here(repo, "check")
    assert (code, len(model.requests)) == (2, 1)
    assert "it is no mean" in output and "budget_spent" in output


def test_the_outcome_and_doctor_say_how_an_unknown_price_is_counted(repo, model):
    prepare(repo, "dollars = 1")
    assert any("price of openai/test is not known" in note for note in check(repo)["notes"])
    assert "price of openai/test is not known" in run_here(repo, "doctor")[1]


@pytest.mark.parametrize(
    "budget", ["dollars = 0", "dollars = nan", 'dollars = "$1"', "tokens = 1.5", "usd = 1"]
)
def test_a_budget_that_makes_no_sense_is_an_error(repo, model, budget):
    prepare(repo, budget)
    code, _, errors = run_here(repo, "check")
    assert code == 3 and "budget" in errors


def test_an_uncommitted_budget_cannot_keep_the_judges_away(hooked, model):
    hooked.commit({"stats.py": GOOD})
    hooked.write({".judge.toml": "[budget]\ntokens = 1\n"})
    model.says(finds("return sum(values)"))
    assert hooked.push().returncode


def test_the_stop_hook_tells_the_user_of_a_spent_budget(repo, model):
    repo.land({".judge.toml": "[budget]\ndollars = 0.001\n"})
    agent = QuickAgent(repo)
    agent.is_asked("Add a function that gives the mean of a list")
    repo.write({"stats.py": GOOD})
    heard = agent.stops()
    assert not heard.agent and "budget" in heard.person
    assert not model.requests


def test_a_budget_cannot_fail_a_calibration(repo, model):
    prepare(repo, "tokens = 1")
    model.says(fair)
    assert run_here(repo, "calibrate")[0] == 0
