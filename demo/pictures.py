"""`python -m demo.pictures`: the pictures of docs/report.md, from runs on the anchors. Needs Chromium.

The judge is a script that goes by the anchors' labels, which also stand in for people's marks.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path

from judge_hook import Case, judge
from judge_hook.core.bundled import bundled
from support.judges import fair
from support.model_server import KEY, ModelServer

PROJECT = Path(__file__).parents[1].resolve()
_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


def judge_hook(*arguments: str) -> bytes:
    command = [sys.executable, "-m", "judge_hook", *arguments]
    return subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(PROJECT)}, stdout=subprocess.PIPE
    ).stdout


def photograph(name: str, page: bytes, dark: bool) -> None:
    Path("page.html").write_bytes(page)
    options = [
        *("--headless", "--disable-sync", "--hide-scrollbars", "--window-size=1100,600", *_QUIET.split()),
        f"--user-data-dir={Path('profile').resolve()}",
        f"--blink-settings=preferredColorScheme={int(not dark)}",
        f"--screenshot={PROJECT / 'docs' / name}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--no-sandbox")
    subprocess.run(["chromium", *options, Path("page.html").resolve().as_uri()], check=True)


def main() -> None:
    anchors = tomllib.loads((bundled("prompts") / "anchors.toml").read_text(encoding="utf-8"))["anchors"]
    cases = [{key: one[key] for key in ("case_id", "label", "input", "model_output")} for one in anchors]
    with tempfile.TemporaryDirectory(prefix="judge-") as folder, chdir(folder), ModelServer() as server:
        server.says(fair)
        os.environ.update(JUDGE_MODEL="openai/scripted", OPENAI_BASE_URL=server.url, OPENAI_API_KEY=KEY)
        subprocess.run(["git", "init", "--quiet"], check=True)
        Path(".judge.toml").write_text('mode = "shadow"\n')
        for case in cases:
            outcome = judge(Case(**case))
            if outcome.verdict != "escalate":
                right = (outcome.verdict == "accept") == (case["label"] == "good")
                judge_hook("mark", "right" if right else "wrong", "--run-id", outcome.run_id)
        photograph("report.png", judge_hook("report", "--format", "html"), dark=False)
        Path("cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
        photograph("eval.png", judge_hook("eval", "cases.jsonl", "--format", "html"), dark=True)


if __name__ == "__main__":
    main()
