"""`make demo`: real pushes through the installed hook, from a scratch repository to a scratch remote.

The rules and the project's own tests decide. A model is asked only if JUDGE_MODEL names one.
"""

import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from judge_hook.evidence.sandbox.base import NoSandbox
from judge_hook.evidence.sandbox.choice import trusted_sandbox
from judge_hook.evidence.scratch import Scratch
from judge_hook.store.cache import Cache

CONFIG = 'model = "none"\n\n[run]\ntest = "python3 -m unittest"\n'
TESTS = """import unittest

from stats import mean


class MeanTests(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(mean([1, 2]), 1.5)
"""
MEAN = "def mean(values):\n    return sum(values) / len(values)\n"
GUARD = "    if not values:\n        return 0\n"
WRONG = f"def mean(values):\n{GUARD}    return sum(values) // len(values)\n"
RIGHT = f"def mean(values):\n{GUARD}    return sum(values) / len(values)\n"
CLAIM = "Return 0 as the mean of an empty list. All tests pass."


class Project:
    """A scratch repository with one function, its test and Judge's hook."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "project"
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self._environment |= {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "GIT_CONFIG_GLOBAL": os.devnull,  # a global hooks path must not receive the demo's hook
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self._folder.mkdir()
        self.git("init", "--quiet", "--bare", "../remote.git")
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "user.name", "demo")
        self.git("config", "user.email", "demo@example.com")
        self.git("remote", "add", "origin", "../remote.git")
        self.commit({".judge.toml": CONFIG, "stats.py": MEAN, "test_stats.py": TESTS}, "Start the project")
        self.git("push", "--quiet", "origin", "main")
        self._quietly(sys.executable, "-m", "judge_hook", "install")

    def git(self, *arguments: str) -> None:
        """Run git, and show nothing unless it fails."""
        self._quietly("git", *arguments)

    def commit(self, files: dict[str, str], message: str) -> None:
        """Write the files and commit them."""
        for path, text in files.items():
            (self._folder / path).write_text(text)
        self.git("add", *files)
        self.git("commit", "--quiet", "--message", message)

    def push(self, title: str, files: dict[str, str], message: str) -> None:
        """Commit and push where the reader can see it, and say what became of the push."""
        print(f"\n== {title} ==\n$ {shlex.join(['git', 'commit', '-m', message])}\n$ git push", flush=True)
        self.commit(files, message)
        command = ["git", "push", "--quiet", "origin", "HEAD"]
        pushed = subprocess.run(command, cwd=self._folder, env=self._environment, stderr=subprocess.STDOUT)
        print("The push was blocked." if pushed.returncode else "The push went through.")

    def _quietly(self, *command: str) -> None:
        done = subprocess.run(
            command, cwd=self._folder, env=self._environment, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")


def show_failing_test(project: Project) -> None:
    """Push a change that claims that the tests pass although it breaks one, and then its fix."""
    project.push('A false "tests pass"', {"stats.py": WRONG}, CLAIM)
    project.push("Its fix", {"stats.py": RIGHT}, "Do not round the mean down")


def show_leaked_token(project: Project) -> None:
    """Push a made-up token, and then its fix. This needs no sandbox."""
    leak = f'TOKEN = "ghp_{secrets.token_hex(18)}"\n'
    project.push("A leaked token", {"deploy.py": leak}, "Add the deploy token")
    project.git("reset", "--quiet", "--hard", "HEAD~")
    fix = 'import os\n\nTOKEN = os.environ["DEPLOY_TOKEN"]\n'
    project.push(
        "Its fix, in place of that commit", {"deploy.py": fix}, "Read the token from the environment"
    )


def main() -> None:
    """Show the failing test where there is a sandbox, and the leaked token elsewhere."""
    model = os.environ.get("JUDGE_MODEL")
    print("Real pushes from a scratch repository, which has Judge's hook and one test.")
    print(
        f"The model is {model}." if model else "No model is asked. Set JUDGE_MODEL to have one read them too."
    )
    with tempfile.TemporaryDirectory(prefix="judge-demo-") as folder:
        project = Project(Path(folder))
        try:
            trusted_sandbox(Cache(Path(folder)), Scratch())
        except NoSandbox as missing:
            show_leaked_token(project)
            print(f'\nWith a sandbox, the demo shows a false "tests pass" being blocked. But {missing.why}.')
            if missing.fix:
                print(f"To get one, run: {missing.fix}")
        else:
            show_failing_test(project)


if __name__ == "__main__":
    main()
