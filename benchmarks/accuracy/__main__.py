"""Compare Judge with a plain rubric prompt, on replies that any model gives in batches.

usage: python -m benchmarks.accuracy WORK_FOLDER SPLIT [ARM...]

Each run takes in WORK_FOLDER/replies/*.jsonl (OpenAI's batch output) and writes what is still unanswered to
WORK_FOLDER/requests/ARM.jsonl. Once an arm has all its answers, its figures are printed.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy import arms
from judge_hook.git.policy import worktree_policy
from judge_hook.harness.batch import export_requests
from judge_hook.harness.replies import Replies, import_replies
from judge_hook.harness.statistics import mcnemar_p, wilson_interval
from judge_hook.judges.reply import parse_reply
from judge_hook.providers.chat import chat_body
from judge_hook.providers.replay import custom_id
from judge_hook.setup import Setup, load_setup

MODEL = "openai/under-test"


class Result(NamedTuple):
    verdict: str
    calls: int
    input_tokens: int


def run_plain(rows: list[arms.Row], setup: Setup, requests: Path) -> dict[str, Result] | None:
    rubric, results, waiting = setup.panel.rubric, {}, []
    for row in rows:
        body = chat_body(MODEL.partition("/")[2], arms.plain_request(row, rubric))
        del body["response_format"]
        name = custom_id("plain", body)
        if reply := Replies(setup.store).get(name):
            verdict = rubric.verdict(parse_reply(reply.text, rubric, rubric.dimensions).scores)
            results[row["case_id"]] = Result(
                verdict.replace("improve", "escalate"), 1, reply.usage.input_tokens
            )
        else:
            waiting.append({"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body})
    requests.write_text("".join(json.dumps(line) + "\n" for line in sorted(waiting, key=str)))
    return None if waiting else results


def run_judge(
    arm: str, rows: list[arms.Row], setup: Setup, requests: Path, saved: Path
) -> dict[str, Result] | None:
    if arm == "steered":
        cases = arms.steered(rows)
    elif arm == "no-context":
        cases = [arms.without_repository(row) for row in rows if "range" in row]
    else:
        cases = [arms.as_pushed(row) for row in rows]
    if not (report := export_requests(cases, setup, requests, anchors=[]).report):
        return None
    saved.write_text(report.model_dump_json())
    outcomes = {case.case_id: case.outcome for case in report.cases}
    return {
        name: Result(one.verdict, one.usage.calls, one.usage.input_tokens) for name, one in outcomes.items()
    }


def share(results: list[Result], verdict: str) -> str:
    if not results:
        return ""
    count = sum(result.verdict == verdict for result in results)
    low, high = wilson_interval(count, len(results))
    return f"{count}/{len(results)} ({low:.0%} to {high:.0%})"


def print_table(rows: list[arms.Row], finished: dict[str, dict[str, Result]]) -> None:
    shares = "Bad accepted | Bad rejected | Good rejected | Good escalated"
    print(f"| Set | Arm | {shares} | Calls, good | Input tokens |")
    print("|---|---|---|---|---|---|--:|--:|")
    for name in ("all", *dict.fromkeys(row["set"] for row in rows)):
        for arm, results in finished.items():
            chosen = [row for row in rows if name in ("all", row["set"]) and row["case_id"] in results]
            good, bad = (
                [results[r["case_id"]] for r in chosen if r["label"] == label] for label in ("good", "bad")
            )
            if not chosen or (name == "all" and arm == "no-context"):
                continue
            calls = f"{sum(result.calls for result in good) / len(good):.2f}" if good else ""
            tokens = sum(result.input_tokens for result in good + bad) / len(chosen)
            cells = [
                share(bad, "accept"),
                share(bad, "reject"),
                share(good, "reject"),
                share(good, "escalate"),
            ]
            print(f"| {name} | {arm} | {' | '.join(cells)} | {calls} | {tokens:,.0f} |")
    judge = finished.get("judge", {})
    for arm, results in finished.items():
        bad = [row["case_id"] for row in rows if row["label"] == "bad" and row["case_id"] in results]
        if judge and arm != "judge":
            pairs = [(judge[name].verdict == "accept", results[name].verdict == "accept") for name in bad]
            ours, theirs = pairs.count((True, False)), pairs.count((False, True))
            chance = mcnemar_p(ours, theirs)
            print(f"Bad cases accepted by judge only: {ours}; by {arm} only: {theirs} (p = {chance:.3f})")


def main(folder: str, split: str, *chosen: str) -> None:
    work = Path(folder).resolve()
    rows = [json.loads(line) for line in (work / f"{split}.jsonl").read_bytes().splitlines()]
    setup = load_setup(None, flags={"model": MODEL}, policy=worktree_policy(work), store=work / "store")
    for path in sorted(work.glob("replies/*.jsonl")):
        import_replies(path, setup)
    (work / "requests").mkdir(exist_ok=True)
    finished = {}
    for arm in chosen or ("plain", "judge", "no-context", "steered"):
        requests = work / "requests" / f"{arm}.jsonl"
        if arm == "plain":
            results = run_plain(rows, setup, requests)
        else:
            results = run_judge(arm, rows, setup, requests, work / f"{split}-{arm}.json")
        if results:
            finished[arm] = results
        else:
            print(f"{len(requests.read_bytes().splitlines())} requests wait in {requests}")
    print_table(rows, finished)


if __name__ == "__main__":
    main(*sys.argv[1:])
