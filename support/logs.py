"""Log entries, built from the records that the gate writes."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from judge_hook.core.records import Mark, Outcome, Override, Round, Usage, new_run_id
from judge_hook.setup import find_repository, store_folder
from judge_hook.store import BACKTEST_LOG
from judge_hook.store.log import Log

_SCORES = {"accept": 4, "reject": 1, "escalate": 3}
_REASONS = {"accept": [], "reject": ["low_semantic"], "escalate": ["ambiguous"]}


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def judged(verdict, model="openai/a", days=0, cost=0.01, said=None, **fields):
    """An outcome of one round, or with `model=None` of the rules. `said` holds fields of the round."""
    shared = {"run_id": new_run_id(), "timestamp": fields.pop("timestamp", None) or ago(days)}
    scores = {"scores": {"semantic": _SCORES[verdict]}, "average": _SCORES[verdict]} if model else {}
    usual = {
        "verdict": "improve" if verdict == "escalate" else verdict,
        "usage": Usage(calls=1, input_tokens=100, output_tokens=20, seconds=2, cost=cost),
    }
    rounds = [Round(model=model, mode="quick", **shared | scores | usual | (said or {}))] if model else []
    defaults = {
        "task_id": f"task-{new_run_id()}",
        "digest": new_run_id(),
        "reasons": _REASONS[verdict],
        "judge_prompt_version": "1",
        "rubric_version": "kls-1",
    }
    return Outcome(verdict=verdict, rounds=rounds, **shared | scores | defaults | fields)


def marked(outcome, verdict=None, kind=Mark, **fields):
    about = {"run_id": outcome.run_id, "digest": outcome.digest, "who": "dev", "reason": "read it"}
    return kind(verdict=verdict or outcome.verdict, **about | fields)


def overridden(outcome, verdict, **fields):
    return marked(outcome, verdict, Override, **fields)


def reviewed(verdict, right, wrong=0, **fields):
    outcomes = [judged(verdict, **fields) for _ in range(right + wrong)]
    other = "reject" if verdict == "accept" else "accept"
    return outcomes + [marked(one, verdict if at < right else other) for at, one in enumerate(outcomes)]


def backtested(*outcomes):
    """Write the log of `backtest` for the current folder."""
    Log(store_folder(find_repository()), BACKTEST_LOG).append(outcomes)


def logged(*entries):
    """Add to the gate's own log for the current folder."""
    Log(store_folder(find_repository())).append(entries)


def log_text(*entries):
    lines = [line for entry in entries for line in (*getattr(entry, "rounds", ()), entry)]
    return "".join(line.model_dump_json() + "\n" for line in lines)


def log(*entries, name="log.jsonl"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(log_text(*entries).encode())
    return path


def foreign(verdict, task="t", **fields):
    """A line as Terraphim writes it."""
    usual = {"model": "opencode/nano", "mode": "quick", "round": 1, "timestamp": ago(0), "reasoning": "seen"}
    return json.dumps({"task_id": task, "verdict": verdict} | usual | fields) + "\n"


def write_text(*lines):
    Path("log.jsonl").write_text("".join(lines))
    return "log.jsonl"
