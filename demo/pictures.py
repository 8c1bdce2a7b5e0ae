"""`python -m demo.pictures`: the pictures of docs/report.md, from real runs on the anchors. Needs Chromium.

The model is JUDGE_MODEL, else the tiny test model. The anchors' labels stand in for people's marks.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path

from judge_hook import Case, judge
from judge_hook.core.bundled import bundled
from support.tiny_model import tiny_model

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
    with tempfile.TemporaryDirectory(prefix="judge-pictures-") as folder, chdir(folder):
        if not os.environ.get("JUDGE_MODEL"):  # a copy, so that no folder's name shows in the pictures
            os.environ["JUDGE_MODEL"] = f"local/{shutil.copy(tiny_model(), 'smollm2-135m.gguf')}"
        subprocess.run(["git", "init", "--quiet"], check=True)
        Path(".judge.toml").write_text(
            'mode = "shadow"\ntimeouts = {quick = 600, deep = 600, tiebreaker = 600}\n'
        )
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
