"""Real repositories, and Judge run in them as a user would."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1]


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *init_options):
        """An empty repository with an empty bare remote, `origin`."""
        repo = cls(path)
        repo.path.mkdir()
        repo.git("init", "-q", "-b", "main", *init_options)
        repo.git("init", "-q", "-b", "main", "--bare", *init_options, f"{path}.git")
        repo.git("remote", "add", "origin", f"{path}.git")
        return repo

    def run(self, *command, env=None, input=""):
        """`.output` is both streams."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            env=os.environ | (env or {}),
            input=input.encode("utf-8", "replace"),  # as text, Windows would change its line ends
            capture_output=True,
        )
        done.stdout, done.stderr = _text(done.stdout), _text(done.stderr)
        done.output = done.stdout + done.stderr
        assert "Traceback" not in done.output, done.output
        assert "a bug in Judge" not in done.output, done.output
        return done

    def git(self, *arguments, **options):
        done = self.run("git", *arguments, **options)
        assert done.returncode == 0, done.output
        return done.stdout.strip()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Add the mean of a list"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def land(self, files, message="Prepare the project"):
        """Commit and push without any hook."""
        commit = self.commit(files, message)
        self.git("push", "-q", "--no-verify", "origin", "HEAD")
        return commit

    def push(self, *refs, **options):
        return self.run("git", "push", "origin", *(refs or ["HEAD"]), **options)

    def on_remote(self, ref):
        return self.git("ls-remote", "origin", ref).partition("\t")[0]

    def judge(self, *arguments, **options):
        return self.run(sys.executable, "-P", "-m", "judge_hook", *arguments, **options)

    def check(self, *arguments, **options):
        """The outcome of `check`, whose exit code must agree with it."""
        done = self.judge("check", "--format", "json", *arguments, **options)
        assert done.returncode < 3, done.output
        outcome = json.loads(done.stdout)
        assert done.returncode == ["accept", "reject", "escalate"].index(outcome["verdict"])
        return outcome

    def log(self, kind="outcome"):
        path = self.path / ".git/judge/verdicts.jsonl"
        entries = map(json.loads, path.read_bytes().splitlines() if path.exists() else [])
        return [entry for entry in entries if kind in (None, entry["kind"])]

    def stored(self):
        """Everything in the log and the cache, as one text."""
        return "".join(path.read_text() for path in (self.path / ".git/judge").rglob("*") if path.is_file())


def _text(output):
    return io.TextIOWrapper(io.BytesIO(output), "utf-8", "replace").read()


def skipped(outcome):
    return {entry["path"]: entry["why"] for entry in outcome["coverage"]["skipped"]}


def plant_modules(repo, names):
    """Commit Python files that leave a mark if they are ever imported, and return the mark's path."""
    mark = repo.path.parent / "imported"
    repo.commit(dict.fromkeys(names, f"open({str(mark)!r}, 'a').write(__name__)\n"))
    return mark
