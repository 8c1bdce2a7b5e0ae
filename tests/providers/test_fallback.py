"""A second model stands in while the first is down: as a wrapper, and through each gate."""

import json
import threading

import pytest

from judge_hook.config import load_config
from judge_hook.core.progress import Progress
from judge_hook.core.records import Usage
from judge_hook.core.threads import run_all
from judge_hook.providers import fallback
from judge_hook.providers.base import OWN_HARDWARE, Completion, Message, Provider, ProviderFault, Request
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.model import Turn
from judge_hook.providers.pool import live_pool
from judge_hook.setup import find_repository, load_setup
from judge_hook.store.calibration import StoredCalibration
from support.judges import case, fair, write_lines
from support.model_server import ACCEPT, IMPROVE, REJECT, completion, error, prompt_of
from support.replies import asks, finds
from support.samples import GOOD, numbered
from support.scripted_agent import QuickAgent, run_here

DOWN = error(503, "overloaded")
SPARE = 'fallback = "openai/spare"\n'


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr("judge_hook.providers.retrying.BACK_OFF_SECONDS", 0)


class Scripted(Provider):
    """Each entry is a reply, an error, or an event until which it hangs. The last one repeats."""

    endpoint = "nowhere"

    def __init__(self, name, *script):
        self.model, self.script, self.timeouts = name, list(script), []

    def complete(self, request, timeout):
        self.timeouts.append(timeout)
        entry = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        if isinstance(entry, Exception):
            raise entry
        if isinstance(entry, threading.Event):
            entry.wait(timeout + 1)
            return Completion("late", Usage())
        return Completion(entry() if callable(entry) else entry, Usage())


class Pair:
    def __init__(self, first, second, deadline=None):
        self.first, self.second = Scripted("first", *first), Scripted("second", *second)
        self.pool = live_pool(lambda name: getattr(self, name), deadline or Deadline(), Progress())
        self.notes = []

    def ask(self, seconds=30):
        model = self.pool.with_fallback("first", "second", 0, self.notes.append)
        return model.ask(Turn(Request("Judge.", [Message("user", "This.")], {}), str, seconds))


def test_turns_that_queue_for_a_hanging_model_do_not_each_wait_for_it():
    pair = Pair([threading.Event()], ["yes"])
    pair.first.capacity = OWN_HARDWARE
    answers = run_all(lambda _: pair.ask(seconds=0.02), range(6))
    assert [answer.model for answer in answers] == ["second"] * 6
    assert len(pair.first.timeouts) == 1


def test_the_fallback_is_asked_while_the_hook_still_has_time():
    pair = Pair([threading.Event()], ["yes"], Deadline(2))
    answer = pair.ask()
    assert (answer.model, answer.usage.calls) == ("second", 2)
    assert pair.ask().model == "second"
    assert len(pair.first.timeouts) == 1


@pytest.mark.parametrize("second_fails", [False, True])
def test_a_first_model_that_was_only_slow_keeps_the_word(second_fails):
    release = threading.Event()

    def second():
        release.set()
        threading.Event().wait(0.3)
        if second_fails:
            raise ProviderFault("no", retry=False)
        return "yes"

    pair = Pair([release], [second], Deadline(3))
    assert (pair.ask().text, pair.notes) == ("late", [])
    assert pair.ask().model == "first"


def test_a_fast_fallback_has_time_left_after_a_slow_model(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("judge_hook.providers.deadline.monotonic", lambda: now[0])
    pair = Pair([TimeoutError()], ["yes"], Deadline(150))
    pair.first.capacity = OWN_HARDWARE
    now[0] = 300
    assert pair.ask().model == "second"
    assert pair.second.timeouts == [30]


def test_a_slow_fallback_has_its_own_time_limit():
    pair = Pair([TimeoutError()], ["yes"], Deadline(150))
    pair.second.capacity = OWN_HARDWARE
    assert pair.ask().model == "second"
    assert (pair.first.timeouts, pair.second.timeouts) == ([30], [300])


def test_a_broken_fallback_costs_the_first_model_no_retry():
    pair = Pair([TimeoutError(), "yes"], [ProviderFault("bad key", retry=False)])
    answer = pair.ask()
    assert (answer.model, answer.usage.calls) == ("first", 3)


def test_when_both_are_down_the_fault_is_the_first_ones_and_names_both():
    fault = Pair([TimeoutError()], [ProviderFault("bad key", retry=False)]).ask().fault
    assert fault.code == "timeout"
    assert fault.message == "first is down (no answer within 30 s), and the fallback second failed: bad key"


def test_one_error_is_no_outage_and_a_long_rate_limit_is_not_waited_out():
    assert Pair([ProviderFault("busy"), "yes"], ["no"]).ask().model == "first"
    assert Pair([ProviderFault("busy", wait=20), "yes"], ["no"]).ask().model == "second"


def test_a_model_that_was_down_is_tried_again_later(monkeypatch):
    pair = Pair([TimeoutError(), "back"], ["yes"])
    assert [pair.ask().text, pair.ask().text] == ["yes", "yes"]
    monkeypatch.setattr(fallback, "DOWN_SECONDS", 0)
    assert pair.ask().text == "back"


def serve(model, first, spare=(ACCEPT,)):
    """Give each of the two models a script of its own."""
    scripts = {"test": list(first), "spare": list(spare)}

    def answer(body):
        script = scripts[body["model"]]
        entry = script.pop(0) if len(script) > 1 else script[0]
        return entry(body) if callable(entry) else entry

    model.says(answer)


def asked(model):
    return [body["model"] for body in model.requests]


def check(repo, config=SPARE, files=None, *options):
    repo.land({".judge.toml": config})
    repo.commit(files or {"stats.py": GOOD})
    return json.loads(run_here(repo, "check", "--format", "json", *options)[1])


@pytest.mark.parametrize(
    "fault", [DOWN, error(401, "Incorrect API key"), error(400, "Your credit balance is too low")]
)
def test_the_round_names_who_answered_and_the_outcome_says_why(repo, model, fault):
    serve(model, [fault])
    outcome = check(repo)
    assert (outcome["verdict"], outcome["rounds"][0]["model"]) == ("accept", "openai/spare")
    (note,) = [note for note in outcome["notes"] if "fallback" in note]
    assert "openai/test is down" in note and fault.body["error"]["message"] in note


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("no JSON", "invalid_reply"),
        (completion("", refusal="I cannot"), "refused"),
        (error(400, "prompt is too long"), "provider_error"),
    ],
)
def test_a_model_that_replies_is_not_down(repo, model, reply, reason):
    serve(model, [reply])
    assert check(repo)["reasons"] == [reason]
    assert "spare" not in asked(model)


def test_a_missing_key_is_no_outage(repo, model, monkeypatch):
    monkeypatch.setenv("JUDGE_MODEL", "anthropic")
    outcome = check(repo)
    assert (outcome["reasons"], model.requests) == (["no_model"], [])
    assert "ANTHROPIC_API_KEY" in outcome["notes"][0] and "fallback" in outcome["notes"][0]


def test_a_fallback_without_its_key_is_reported_before_it_is_needed(repo, model):
    outcome = check(repo, 'fallback = "anthropic"\n')
    assert outcome["verdict"] == "accept"
    assert any("fallback" in note and "ANTHROPIC_API_KEY" in note for note in outcome["notes"])


def test_a_conversation_goes_on_with_the_fallback(repo, model):
    look = asks({"tool": "read", "path": "README.md"})
    serve(model, [IMPROVE, look, DOWN])
    outcome = check(repo)
    assert [round_["model"] for round_ in outcome["rounds"]] == ["openai/test", "openai/spare"]
    assert outcome["verdict"] == "accept"
    assert "# Project" in model.requests[-1]["messages"][-1]["content"]


def test_the_fallbacks_reply_is_not_cached_as_the_first_models(repo, model):
    serve(model, [DOWN, DOWN, REJECT])
    assert check(repo)["verdict"] == "accept"
    assert run_here(repo, "check")[0] == 1


def fail_calibration(repo, name):
    repo.write({".judge.toml": SPARE})
    setup = load_setup(None, store=repo.path / ".git/judge")
    versions = {"judge_prompt_version": "1", "rubric_version": "1"}
    setup.calibrations.save(StoredCalibration(model=name, passed=False, summary="wrong", **versions))


@pytest.mark.parametrize(("failed", "verdict"), [("openai/spare", "escalate"), ("openai/test", "accept")])
def test_the_calibration_that_counts_is_that_of_the_model_that_answered(repo, model, failed, verdict):
    fail_calibration(repo, failed)
    serve(model, [DOWN])
    assert check(repo)["verdict"] == verdict


@pytest.mark.parametrize("failed", ["openai/spare", "openai/test"])
def test_both_calibrations_count_where_each_gave_a_repeat(repo, model, failed):
    fail_calibration(repo, failed)
    serve(model, [ACCEPT, DOWN])
    assert check(repo, SPARE + "repeats = 2\n")["reasons"] == ["judge_drift"]


def test_a_reject_outlasts_a_time_out_whatever_the_fallback_does(repo, model):
    def hang(body):
        model.stopping.wait(5)
        return ACCEPT

    serve(model, [ACCEPT, finds("return sum(values)"), hang], ["no JSON"])
    outcome = check(repo, SPARE + 'confirm = "always"\n[timeouts]\ntiebreaker = 0.2\n')
    assert (outcome["verdict"], outcome["rounds"][-1]["fault"]["code"]) == ("reject", "timeout")


def test_a_change_is_cut_again_for_a_smaller_fallback(repo, model, monkeypatch):
    from judge_hook.gate import judge
    from judge_hook.git.sources import range_change
    from judge_hook.git.task import Task, case_for
    from judge_hook.providers.registry import connect

    def small_spare(name):
        provider = connect(name)
        if name == "openai/spare":
            provider.capacity = OWN_HARDWARE
        return provider

    repo.land({".judge.toml": SPARE})
    repo.commit({f"values_{part}.py": numbered(500, f"value_{part}") for part in range(4)})
    monkeypatch.chdir(repo.path)
    repository = find_repository()

    def outcome():
        setup = load_setup(repository, connect=small_spare, cache=False)
        return judge(case_for(range_change(repository, "HEAD"), Task(), "main"), setup)

    chunks_while_up = len(outcome().rounds)
    serve(model, [DOWN])
    model.requests.clear()
    stood_in = outcome()
    assert (stood_in.verdict, stood_in.coverage.skipped) == ("accept", [])
    assert len(stood_in.rounds) > chunks_while_up
    assert stood_in.usage.calls == len(model.requests)
    assert max(len(prompt_of(body)) for body in model.requests if body["model"] == "spare") < 32_000


def test_a_preset_stands_in_tier_by_tier(tmp_path):
    (tmp_path / ".judge.toml").write_text('model = "anthropic"\nfallback = "openai"\n')
    fallbacks = load_setup(None).panel.fallbacks
    assert list(fallbacks.values()) == ["openai/gpt-6-luna", "openai/gpt-6.2-sol", "openai/gpt-6.3-astra"]


def test_the_variable_outranks_the_file_and_local_takes_no_hosted_fallback(tmp_path, monkeypatch):
    (tmp_path / ".judge.toml").write_text('model = "anthropic"\nfallback = "openai"\n')
    assert load_setup(None, local=True).panel.all_models == ["local"]
    monkeypatch.setenv("JUDGE_FALLBACK_MODEL", "gemini/one")
    assert load_setup(None).panel.all_models[-1] == "gemini/one"
    assert load_setup(None, local=True).panel.all_models == ["local"]
    monkeypatch.setenv("JUDGE_FALLBACK_MODEL", "none")
    assert load_setup(None).panel.fallbacks == {}


@pytest.mark.parametrize(("chosen", "kept"), [("local", False), ("ollama/small", False), ("gemini", True)])
def test_whoever_moves_a_judge_to_their_own_hardware_keeps_their_code_there(chosen, kept):
    config = load_config(b'model = "anthropic"\nfallback = "openai"\n', "file", {"model": chosen})
    assert config.fallback == ("openai" if kept else None)


def test_an_unknown_fallback_is_an_error(repo, model):
    repo.commit({".judge.toml": 'fallback = "antropic"\n'})
    code, _, errors = run_here(repo, "check")
    assert code == 3 and "fallback: unknown model 'antropic'" in errors


def test_a_push_is_judged_by_the_fallback_only_once_the_config_is_committed(hooked, model):
    serve(model, [error(401, "revoked")], [finds("return sum(values)")])
    hooked.commit({"stats.py": GOOD})
    hooked.write({".judge.toml": SPARE})
    assert "is not committed" in hooked.push().output
    assert "spare" not in asked(model)

    hooked.land({})
    hooked.commit({"more.py": GOOD})
    pushed = hooked.push()
    assert pushed.returncode and "the fallback openai/spare answered" in " ".join(pushed.output.split())


def test_the_stop_hook_sends_work_back_on_the_fallbacks_word(repo, model):
    repo.land({".judge.toml": SPARE})
    serve(model, [DOWN], [finds("return sum(values)", issue="it is no mean")])
    agent = QuickAgent(repo)
    agent.is_asked("Add a function that gives the mean of a list")
    repo.write({"stats.py": GOOD})
    assert "it is no mean" in agent.stops().agent


def test_doctor_tries_the_fallback(repo, model):
    repo.land({".judge.toml": SPARE})
    serve(model, [ACCEPT], [DOWN])
    output = " ".join(run_here(repo, "doctor")[1].split())
    assert "openai/spare (fallback for quick" in output and "overloaded" in output


def test_a_measurement_never_falls_back_and_calibrate_tries_each_alone(repo, model):
    repo.land({".judge.toml": SPARE})
    serve(model, [error(401, "revoked")], [fair])
    assert run_here(repo, "eval", write_lines(repo.path / "cases.jsonl", [case("one")]))[0] == 2
    assert "spare" not in asked(model)
    calibration = json.loads(run_here(repo, "calibrate", "--format", "json")[1])
    statuses = {one["model"]: one["status"] for one in calibration["models"]}
    assert statuses == {"openai/test": "incomplete", "openai/spare": "passed"}
