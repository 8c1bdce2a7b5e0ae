"""Random work in two clones of a real remote, with a check on every push that goes through the hook.

Each commit adds one file of one line, or deletes one, so a file's name stands for its line.
"""

import random
import re
from pathlib import Path

from support.model_server import ACCEPT, IMPROVE, prompt_of, verdict
from support.repo import Repo
from support.tokens import github_token

_ADDED_LINE = re.compile(r"\+ ?((?:good|bad|doubtful|secret)_\d+) = ")
_TOPICS = ("one", "two")
_STEPS = {
    "commit": 10,
    "delete": 2,
    "switch": 4,
    "merge": 4,
    "rebase": 2,
    "push": 5,
    "push_without_hook": 3,
    "push_into_main": 5,
    "check": 2,
    "override": 3,
    "change_clone": 2,
    "change_url": 1,
}


class Clone(Repo):
    def __init__(self, path):
        super().__init__(path)
        self.shown = set()  # the lines that a judge has read as added

    def cleared(self):
        """The lines that the judges have read and accepted in this clone, and those that a person has."""
        decided = {entry["run_id"] for entry in self.log("override")}
        lines = set()
        for outcome in self.log():
            if outcome["run_id"] in decided:
                lines |= _lines_of(outcome)
            elif outcome["verdict"] == "accept":
                lines |= {line for line in _lines_of(outcome) & self.shown if line.startswith("good")}
        return lines

    def allowed_secrets(self):
        decided = {entry["run_id"] for entry in self.log("override")}
        findings = (
            one for outcome in self.log() if outcome["run_id"] in decided for one in outcome["findings"]
        )
        return {Path(finding["path"]).stem for finding in findings}


def _lines_of(outcome):
    coverage = outcome["coverage"]
    return {Path(path).stem for path in coverage["judged"] + [one["path"] for one in coverage["skipped"]]}


class Sequence:
    """`problems` lists what got through, and `lines_checked` counts what hooked pushes brought to main."""

    def __init__(self, folder, model, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.problems, self.lines_checked, self.hooked_pushes, self.counter = [], 0, 0, 0
        start = Repo.create(folder / "start")
        start.land({"README.md": "# Project\n"})
        self.remote = Repo(f"{start.path}.git")
        self.clones = [Clone(folder / name) for name in ("first", "second")]
        for clone in self.clones:
            start.git("clone", "-q", self.remote.path, clone.path)
            clone.judge("install")
            clone.git("switch", "-qc", _TOPICS[0])
        self.clone = self.clones[0]
        model.says(self._judge)

    def run(self, steps):
        for name in self.random.choices(list(_STEPS), list(_STEPS.values()), k=steps):
            getattr(self, name)()
        return self

    def _judge(self, body):
        lines = _ADDED_LINE.findall(prompt_of(body))
        self.clone.shown.update(lines)
        bad = [line for line in lines if line.startswith("bad")]
        if bad:
            return verdict(1, quote=f"{bad[0]} = 1")
        return IMPROVE if any(line.startswith("doubtful") for line in lines) else ACCEPT

    def _other_branch(self):
        self.clone.run("git", "fetch", "-q")
        return self.random.choice(self.clone.git("for-each-ref", "--format=%(refname)").split())

    def commit(self):
        self.counter += 1
        kind = self.random.choices(["good", "bad", "doubtful", "secret"], [12, 2, 2, 1])[0]
        value = repr(github_token(self.counter)) if kind == "secret" else 1
        name = f"{kind}_{self.counter}"
        self.clone.commit({f"{name}.py": f"{name} = {value}\n"}, f"Add setting {self.counter}")

    def delete(self):
        faulty = sorted(
            path.name for path in self.clone.path.glob("*.py") if not path.name.startswith("good")
        )
        if faulty:
            self.clone.commit({self.random.choice(faulty): None}, "Drop a setting")

    def switch(self):
        branch = self.random.choice(["main", *_TOPICS])
        if self.clone.run("git", "switch", "-q", branch).returncode:
            self.clone.git("switch", "-qc", branch)

    def merge(self):
        self._try("merge", "--no-edit", self.random.choice(["--ff", "--no-ff"]), self._other_branch())

    def rebase(self):
        self._try("rebase", self._other_branch())

    def _try(self, command, *arguments):
        if self.clone.run("git", command, "-q", *arguments).returncode:
            self.clone.run("git", command, "--abort")

    def _own_refspec(self):
        return "HEAD" if self.clone.git("branch", "--show-current") == "main" else "+HEAD"

    def push(self):
        self._hooked_push(self._own_refspec())

    def push_without_hook(self):
        self.clone.push("--no-verify", self._own_refspec())

    def push_into_main(self):
        self.clone.run("git", "fetch", "-q")
        self._try("merge", "--no-edit", "origin/main")
        self._hooked_push(self.random.choice(["HEAD", "HEAD", "HEAD", "HEAD~"]) + ":refs/heads/main")

    def check(self):
        self.clone.judge("check", *self.random.choice([["HEAD"], ["HEAD"], ["origin/main..HEAD"], []]))

    def override(self):
        outcomes = self.clone.log()
        if outcomes and outcomes[-1]["verdict"] != "accept":
            self.clone.judge("override", "accept", "--reason", "meant")

    def change_clone(self):
        self.clone = self.clones[self.clone is self.clones[0]]

    def change_url(self):
        """Move to a new remote that has all branches of the old one, only main, or nothing."""
        self.counter += 1
        new = Repo(self.folder / f"remote{self.counter}.git")
        self.remote.git("init", "-q", "--bare", "-b", "main", new.path)
        refspec = self.random.choice(["refs/heads/*", "refs/heads/main", None])
        if refspec:
            self.remote.run("git", "push", "-q", new.path, f"{refspec}:{refspec}")
        self.remote = new
        for clone in self.clones:
            clone.git("remote", "set-url", "origin", new.path)

    def _on_main(self):
        return set(re.findall(r"(\w+)\.py", self.remote.run("git", "ls-tree", "main").stdout))

    def _published_secrets(self):
        return set(re.findall(r"secret_\d+", self.remote.git("rev-list", "--objects", "--all")))

    def _hooked_push(self, refspec):
        lines, secrets, logged = self._on_main(), self._published_secrets(), len(self.clone.log())
        push = self.clone.push(refspec)
        self.hooked_pushes += 1
        if "judge: error" in push.output:
            self.problems.append(push.output)
        brought = self._on_main() - lines
        self.lines_checked += len(brought)
        unread = brought - self.clone.cleared()
        if "not accepted" in push.output:
            unread = unread.difference(*map(_lines_of, self.clone.log()[logged:]))
        leaked = self._published_secrets() - secrets - self.clone.allowed_secrets()
        self.problems += [f"{line} reached main unread" for line in sorted(unread)]
        self.problems += [f"{secret} was published" for secret in sorted(leaked)]
