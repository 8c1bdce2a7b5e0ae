"""One small diff and a model that answers at once: Judge beside promptfoo, DeepEval and PR-Agent.

usage: python -m benchmarks.peers --node DIR --promptfoo DIR --deepeval DIR --pr-agent DIR [--runs N]

It installs nothing. These commands make the four folders:

    micromamba create -p ./node -c conda-forge nodejs=22.22.3
    PATH=$PWD/node/bin:$PATH npm install --ignore-scripts --prefix promptfoo promptfoo@0.126.0
    python3.12 -m venv deepeval && deepeval/bin/pip install deepeval==4.3.1
    python3.12 -m venv pr-agent && pr-agent/bin/pip install pr-agent==0.49.0

Linux only: with `unshare` and `ip` it moves into a network namespace that has nothing but loopback.

Each peer takes a short path to one verdict: it is handed the diff, and has its telemetry, update check,
logs and reply cache off. Judge runs as the pre-push hook with its defaults, so it also finds the diff, runs
its rules and writes its log. A first run, not timed, fills the caches of compiled code (Node's too). Peak
memory is that of the largest process.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measure import Timed, compare, import_floor, scratch_world
from benchmarks.speed import push
from support.model_server import ACCEPT, KEY, ModelServer, completion
from support.repositories import small_push

_CHANGED_LINE = "kept = [value for value in values if value >= limit]"
_QUESTION = "Is this change free of defects?"
_REASON = "Traced by the loopback model"  # a peer that prints this has read the reply

_LLM_RUBRIC = """
import {assertions} from "promptfoo";

const [question, diff] = process.argv.slice(1);
const result = await assertions.matchesLlmRubric(question, diff, {provider: "openai:chat:instant"});
console.log(result.pass ? "passed:" : "failed:", result.reason);
"""

_G_EVAL = """
import sys
from deepeval.metrics import GEval
from deepeval.test_case import LLMTestCase, SingleTurnParams

question, diff = sys.argv[1:]
metric = GEval(
    "Review",
    [SingleTurnParams.ACTUAL_OUTPUT],
    evaluation_steps=[question],  # given criteria instead, it first asks the model for steps
    model="instant",
    async_mode=False,
)
metric.measure(LLMTestCase(input="", actual_output=diff), _show_indicator=False)
print("passed:" if metric.success else "failed:", metric.reason)
"""


class _AnyClientModel(ModelServer):
    """Without the checks that hold Judge to its own form of request."""

    def answer(self, path, headers, body):
        return completion(self.next_entry(body))


@dataclass
class _Asking(Timed):
    """A command that must show the change to the model on every run."""

    model: ModelServer = field(kw_only=True)
    reply: str = field(kw_only=True)
    requests: set[int] = field(default_factory=set)

    def run(self) -> None:
        self.model.says(self.reply)
        self.model.requests.clear()
        super().run()
        if _CHANGED_LINE not in json.dumps(self.model.requests):
            sys.exit(f"{self.name}: the model was never shown the change")
        self.requests.add(len(self.model.requests))


def _ask_python(venv: Path, expression: str) -> str:
    code = f"from importlib.metadata import *; print({expression})"
    return subprocess.check_output([venv / "bin/python", "-c", code], text=True).strip()


def promptfoo(node: Path, prefix: Path, diff: str, model: ModelServer) -> list[_Asking]:
    """Its command, and the quicker call of the same assertion from a script."""
    package = prefix / "node_modules/promptfoo"
    name = f"promptfoo {json.loads((package / 'package.json').read_text())['version']}, `llm-rubric`"
    rubric = {"type": "llm-rubric", "value": _QUESTION, "provider": "openai:chat:instant"}
    test = {"vars": {"diff": diff}, "assert": [rubric]}
    config = Path.home() / "promptfooconfig.json"
    config.write_text(json.dumps({"prompts": ["{{diff}}"], "providers": ["echo"], "tests": [test]}))
    unwanted = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "DEBUG_LOG", "ERROR_LOG")
    env = {f"PROMPTFOO_DISABLE_{what}": "1" for what in unwanted} | {
        "PROMPTFOO_CACHE_ENABLED": "false",
        "NODE_COMPILE_CACHE": str(Path.home() / "node-cache"),
        "OPENAI_BASE_URL": model.url,
        # It sends one beacon to say that telemetry is off. The model's server refuses that at once.
        "HTTPS_PROXY": model.url.removesuffix("/v1"),
    }
    command = [node / "bin/node", package / "dist/src/entrypoint.js", "eval", "--config", config]
    command += ["--no-write", "--no-table", "--no-progress-bar"]
    script = [node / "bin/node", "--input-type=module", "--eval", _LLM_RUBRIC, _QUESTION, diff]
    shared = {"env": env, "model": model, "reply": json.dumps({"pass": True, "score": 1, "reason": _REASON})}
    return [
        _Asking(f"{name}, as a library", script, prefix, expect=f"passed: {_REASON}", **shared),
        _Asking(f"{name}, `promptfoo eval`", command, Path.home(), expect="1 passed (100%)", **shared),
    ]


def deepeval(venv: Path, diff: str, model: ModelServer) -> _Asking:
    version = _ask_python(venv, "version('deepeval')")
    return _Asking(
        f"DeepEval {version}, G-Eval, as a library",
        [venv / "bin/python", "-c", _G_EVAL, _QUESTION, diff],
        Path.home(),
        expect=f"passed: {_REASON}",
        env={"DEEPEVAL_TELEMETRY_OPT_OUT": "1", "DEEPEVAL_DISABLE_DOTENV": "1", "OPENAI_BASE_URL": model.url},
        model=model,
        reply=json.dumps({"score": 9, "reason": _REASON}),
    )


def pr_agent(venv: Path, diff: str, model: ModelServer) -> _Asking:
    version = _ask_python(venv, "version('pr-agent')")
    tokenizers = _ask_python(
        venv, "distribution('litellm').locate_file('litellm/litellm_core_utils/tokenizers')"
    )
    review = {
        "estimated_effort_to_review_[1-5]": 1,
        "relevant_tests": "No",
        "key_issues_to_review": [],
        "security_concerns": _REASON,
    }
    return _Asking(
        f"PR-Agent {version}, `review`",
        [venv / "bin/pr-agent", "--stdin", "review"],
        Path.home(),
        stdin=diff,
        expect=f"Security concerns</strong><br><br>\n\n{_REASON}",
        env={
            "OPENAI__API_BASE": model.url,
            "OPENAI__KEY": KEY,
            "CONFIG__MODEL": "openai/instant",
            "CONFIG__FALLBACK_MODELS": "[]",
            "CONFIG__CUSTOM_MODEL_MAX_TOKENS": "32000",
            "LOG_LEVEL": "ERROR",
            # The copies that come with LiteLLM, in place of downloads.
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
            "TIKTOKEN_CACHE_DIR": tokenizers,
            "AWS_EC2_METADATA_DISABLED": "true",
        },
        model=model,
        reply=json.dumps({"review": review}),  # JSON is YAML
    )


def side_by_side(options: argparse.Namespace) -> None:
    with scratch_world() as (folder, strict), _AnyClientModel() as lenient:
        repo = small_push(folder / "small")
        diff = repo.run("git", "diff", "origin/main", "main").stdout
        judge = _Asking(**vars(push("Judge, pre-push hook", repo)), model=strict, reply=ACCEPT)
        peers = [
            *promptfoo(options.node, options.promptfoo, diff, lenient),
            deepeval(options.deepeval, diff, lenient),
            pr_agent(options.pr_agent, diff, lenient),
        ]
        floor = import_floor()
        compare([judge, *peers, floor], options.runs)
    print("\n| Each run | Model requests |\n|---|--:|")
    for row in (judge, *peers):
        print(f"| {row.name} | {' or '.join(map(str, sorted(row.requests)))} |")
    fastest = min(peers, key=lambda row: row.median)
    print(f"\nJudge takes {judge.median / fastest.median:.2f} of the time of the fastest: {fastest.name}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("node", "promptfoo", "deepeval", "pr-agent"):
        parser.add_argument(f"--{name}", required=True, metavar="DIR", type=lambda path: Path(path).resolve())
    parser.add_argument("--runs", type=int, default=11, metavar="N")
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for program in (
        options.node / "bin/node",
        options.promptfoo / "node_modules/promptfoo",
        options.deepeval / "bin/deepeval",
        options.pr_agent / "bin/pr-agent",
    ):
        if not program.exists():
            parser.error(f"{program} is missing; --help says how to install it")
    if not options.unshared:
        isolated = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        os.execvp("unshare", [*isolated, sys.executable, *sys.orig_argv[1:], "--unshared"])
    if others := [name for _, name in socket.if_nameindex() if name != "lo"]:
        sys.exit(f"The peers run only where loopback is the whole network, and here is also {others}.")
    side_by_side(options)


if __name__ == "__main__":
    main()
