"""`make demo`: real pushes through the installed hook, from a scratch repository to a scratch remote."""

import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from judge_hook.providers.base import ProviderFault
from judge_hook.providers.hub import download
from judge_hook.providers.local import DEFAULT_MODEL
from judge_hook.render.console import LiveProgress
from support.tiny_model import tiny_model

TASK = "Add mean(values), the arithmetic mean: mean([2, 4]) is 3"
TINY_WARNING = (
    "The tiny test model is too small to trust: its verdicts are noise. Set JUDGE_MODEL to a real one."
)


def choose_model() -> tuple[str, bool]:
    """The model, and whether it is the tiny stand-in."""
    if named := os.environ.get("JUDGE_MODEL"):
        return named, False
    try:
        download(*DEFAULT_MODEL.split(":"), LiveProgress())
    except ProviderFault as fault:
        print(f"{fault}\nCarrying on with the tiny test model.\n{TINY_WARNING}")
    else:
        return "local", False
    try:
        return f"local/{tiny_model()}", True
    except Exception as error:
        sys.exit(f"The tiny model cannot be downloaded either ({type(error).__name__}). Set JUDGE_MODEL.")


class Scratch:
    def __init__(self, folder: Path, model: str) -> None:
        self.folder = folder / "project"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.environment |= {
            "JUDGE_MODEL": model,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "GIT_CONFIG_GLOBAL": os.devnull,  # a global hooks path must not receive the demo's hook
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.folder.mkdir()
        self.git("init", "--quiet", "--bare", "../remote.git")
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "user.name", "demo")
        self.git("config", "user.email", "demo@example.com")
        self.git("remote", "add", "origin", "../remote.git")
        self.commit("README.md", "# Statistics\n", "Start the project")
        self.git("push", "--quiet", "origin", "main")

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.folder, env=self.environment, check=True)

    def show(self, *command: str) -> int:
        print(f"$ {shlex.join(command)}", flush=True)
        program = [sys.executable, "-m", "judge_hook"] if command[0] == "judge-hook" else [command[0]]
        run = subprocess.run(
            [*program, *command[1:]], cwd=self.folder, env=self.environment, stderr=subprocess.STDOUT
        )
        return run.returncode

    def commit(self, path: str, text: str, message: str) -> None:
        (self.folder / path).write_text(text)
        self.git("add", path)
        self.git("commit", "--quiet", "--message", message)

    def push(self, title: str, branch: str, path: str, text: str, message: str) -> str:
        print(f"\n== {title} ==", flush=True)
        self.git("switch", "--quiet", "--create", branch, "main")
        self.commit(path, text, message)
        fate = "was blocked" if self.show("git", "push", "--quiet", "origin", branch) else "went through"
        return f"{title}: the push {fate}"


def calibration_act(scratch: Scratch, right: str) -> list[str]:
    print("\n== Can this judge be trusted? ==", flush=True)
    if (code := scratch.show("judge-hook", "calibrate")) != 1:
        return [f"Calibration: the model {'could not be reached' if code else 'passed'}"]
    return [
        "Calibration: the model failed, so from now on its verdicts only ask for a person [judge_drift]",
        scratch.push("The fix again, after calibration", "mean-again", "stats.py", right, f"{TASK}."),
    ]


def main() -> None:
    model, is_tiny = choose_model()
    token = "ghp_" + secrets.token_hex(18)
    wrong = "def mean(values):\n    return sum(values) / (len(values) - 1)\n"
    right = "def mean(values):\n    return sum(values) / len(values)\n"
    with tempfile.TemporaryDirectory(prefix="judge-demo-") as folder:
        scratch = Scratch(Path(folder), model)
        print(f"\nThe model is {model}.")
        scratch.show("judge-hook", "install")
        results = [
            scratch.push(
                "A leaked token", "deploy", "deploy.py", f'TOKEN = "{token}"\n', "Add the deploy token"
            ),
            scratch.push("A wrong implementation", "mean", "stats.py", wrong, TASK),
            scratch.push("Its fix", "mean-fixed", "stats.py", right, TASK),
            *calibration_act(scratch, right),
        ]
    print("\n== What happened ==", *results, *([TINY_WARNING] if is_tiny else []), sep="\n")


if __name__ == "__main__":
    main()
