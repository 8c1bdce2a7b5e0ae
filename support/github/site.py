"""People at work on the stand-in GitHub, and the workflow runs that their actions start."""

import base64
import io
import json
import os
import zlib
from contextlib import chdir, redirect_stderr, redirect_stdout
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from judge_hook.cli.main import main
from support.github.stand_in_api import BOT, FORK_TOKEN, NAME, WORKFLOW_TOKEN, user
from support.repo import Repo
from support.samples import GOOD


class Site:
    def __init__(self, repo, server, folder):
        self.repo, self.server, self.api, self.folder = repo, server, server.api, folder
        self.inputs = {}
        self.runs = 0
        self.main = main

    def configure(self, text, **files):
        self.repo.git("switch", "-q", "main")
        self.repo.land({".judge.toml": text, **files})

    def open_pull(
        self, files=None, branch="topic", author="author", body="", base="main", fork=False, **more
    ):
        title = "Add the mean of a list"
        number = self.api.add_issue(author, title, body)["number"]
        self.api.issues[number]["pull_request"] = {
            "url": f"{self.server.api_url}/repos/{NAME}/pulls/{number}"
        }
        source = self.api.repository | {"full_name": f"{author}/app"} if fork else self.api.repository
        label = f"{source['full_name'].partition('/')[0]}:{branch}"
        self.api.pulls[number] = {
            "head": {"ref": branch, "label": label, "repo": source},
            "base": {"ref": base, "sha": self.repo.git("rev-parse", base), "repo": self.api.repository},
            "draft": False,
            "merged_at": None,
            **more,
        }
        self.repo.git("switch", "-qc", branch, base)
        self.add_commit(number, files or {"stats.py": GOOD})
        return number

    def is_fork(self, number):
        return self.api.pulls[number]["head"]["repo"]["full_name"] != NAME

    def add_commit(self, number, files, message="Add the mean of a list"):
        self.repo.git("switch", "-q", self.api.pulls[number]["head"]["ref"])
        self.repo.commit(files, message)
        return self.publish(number)

    def publish(self, number):
        head = self.api.pulls[number]["head"]
        refs = [f"refs/pull/{number}/head", *([] if self.is_fork(number) else [f"refs/heads/{head['ref']}"])]
        self.repo.git("push", "-qf", "--no-verify", "origin", *(f"{head['ref']}:{ref}" for ref in refs))
        head["sha"] = self.repo.git("rev-parse", head["ref"])
        self.api.pulls[number]["updated_at"] = self.api.time()
        return head["sha"]

    def rebase(self, number, upstream=None):
        self.repo.git("switch", "-q", "main")
        self.repo.land(upstream or {"NEWS.md": f"News {self.runs}\n"})
        self.repo.git("rebase", "-q", "main", self.api.pulls[number]["head"]["ref"])
        return self.publish(number)

    def head(self, number):
        return self.api.pulls[number]["head"]["sha"]

    def status(self, of, context="judge/verdict", field="state"):
        """Of a pull request's head, or of a commit."""
        posted = self.api.statuses.get(self.head(of) if isinstance(of, int) else of, [])
        return next((one[field] for one in reversed(posted) if one["context"] == context), None)

    def comment(self, number):
        (own,) = [one for one in self.api.comments[number] if one["user"]["login"] == BOT]
        return own["body"]

    def labels(self, number):
        return [label["name"] for label in self.api.issues[number]["labels"]]

    def own_issues(self, state="open"):
        issues = self.api.issues.values()
        return [one for one in issues if {"name": "judge"} in one["labels"] and one["state"] == state]

    def pull_event(self, number, action="synchronize", **more):
        return {"action": action, "number": number, "pull_request": deepcopy(self.api.pull(number)), **more}

    def judge(self, number, event=None, **options):
        """The run of a `pull_request` event. A fork's has a token that only reads, and no secret."""
        if self.is_fork(number):
            options = {"token": FORK_TOKEN, "secrets": False} | options
        checkout = f"refs/pull/{number}/head"
        return self.run("pull_request", event or self.pull_event(number), checkout=checkout, **options)

    def say(self, number, login, text, **options):
        comment = self.api.add_comment(number, login, text)
        event = {"action": "created", "issue": self.api.issues[number], "comment": comment}
        return self.run("issue_comment", event | {"sender": user(login)}, **options)

    def add_review(self, number, login, state="APPROVED", commit=None):
        review = {"id": next(self.api.ids), "user": user(login), "state": state, "body": ""}
        review |= {"commit_id": commit or self.head(number), "submitted_at": self.api.time()}
        self.api.reviews[number].append(review)
        return review

    def review(self, number, login, state="APPROVED", commit=None):
        review = self.add_review(number, login, state, commit) | {"state": state.lower()}
        options = {"token": FORK_TOKEN, "secrets": False} if self.is_fork(number) else {}
        event = self.pull_event(number, "submitted", review=review)
        return self.run("pull_request_review", event, checkout=f"refs/pull/{number}/head", **options)

    def push_event(self, files, branch="main", message="Add the mean of a list"):
        before = self.repo.on_remote(f"refs/heads/{branch}")
        self.repo.git("switch", "-q", *([branch] if before else ["-c", branch, "main"]))
        after = self.repo.land(files, message)
        return {"ref": f"refs/heads/{branch}", "before": before or "0" * 40, "after": after}

    def push(self, *arguments, **options):
        event = self.push_event(*arguments, **options)
        return event["after"], self.run("push", event, checkout=event["ref"])

    def queue_event(self, number):
        base = self.repo.git("rev-parse", "main")
        self.repo.git("switch", "-q", "--detach", "main")
        self.repo.git("merge", "-q", "--no-ff", "-m", f"Merge pull request #{number}", self.head(number))
        ref = f"refs/heads/gh-readonly-queue/main/pr-{number}-{base}"
        self.repo.git("push", "-qf", "--no-verify", "origin", f"HEAD:{ref}")
        group = {"head_sha": self.repo.git("rev-parse", "HEAD"), "head_ref": ref, "base_sha": base}
        return {"action": "checks_requested", "merge_group": group | {"base_ref": "refs/heads/main"}}

    def run(self, name, event, checkout="refs/heads/main", token=WORKFLOW_TOKEN, secrets=True, **options):
        runner = self.new_runner(event, checkout)
        options.pop("prepare", lambda clone: None)(Repo(runner / "work"))
        return self.execute(runner, name, token, secrets, **options)

    def new_runner(self, event, checkout):
        """After what checkout does by default: one commit, and no credentials kept."""
        self.runs += 1
        runner = self.folder / f"runner-{self.runs}"
        (runner / "work").mkdir(parents=True)
        clone = Repo(runner / "work")
        clone.git("init", "-q")
        clone.git("fetch", "-q", "--depth=1", Path(self.api.git_folder).as_uri(), checkout)
        clone.git("checkout", "-q", "FETCH_HEAD")
        clone.git("remote", "add", "origin", f"{self.server.url}/{NAME}")
        event = {"repository": self.api.repository, "sender": user("author")} | event
        (runner / "event.json").write_text(json.dumps(event))
        return runner

    def variables(self, runner, name, token=WORKFLOW_TOKEN, secrets=True, **inputs):
        return {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(runner / "event.json"),
            "GITHUB_REPOSITORY": NAME,
            "GITHUB_API_URL": self.server.api_url,
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_RUN_ID": str(self.runs),
            "GITHUB_TOKEN": token,
            "GITHUB_OUTPUT": str(runner / "outputs"),
            "GITHUB_STEP_SUMMARY": str(runner / "summary"),
            "JUDGE_INPUT_STORE": str(runner / "store"),
            **{f"JUDGE_INPUT_{name.upper()}": value for name, value in (self.inputs | inputs).items()},
            **({} if secrets else {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}),
        }

    def execute(self, runner, name, token, secrets, arguments=(), **inputs):
        variables = self.variables(runner, name, token, secrets, **inputs)
        sent, out, errors = len(self.server.requests), io.StringIO(), io.StringIO()
        environment = patch.dict(os.environ, variables | {"JUDGE_DEBUG": "1"})
        with environment, chdir(runner / "work"), redirect_stdout(out), redirect_stderr(errors):
            code = self.main(["github", *arguments])
        return SimpleNamespace(
            code=code,
            stdout=out.getvalue(),
            output=out.getvalue() + errors.getvalue(),
            outputs=dict(line.split("=", 1) for line in _text(runner / "outputs").splitlines()),
            summary=_text(runner / "summary"),
            log=[json.loads(line) for line in _text(runner / "store/verdicts.jsonl").splitlines()],
            requests=self.server.requests[sent:],
            work=runner / "work",
        )


def ledger_text(body):
    """The JSON that a post's ledger holds, which anybody who sees the post can unpack."""
    return zlib.decompress(base64.b64decode(body.split()[2])).decode()


def with_ledger(body, change):
    """The post, after `change` has edited its ledger's fields in place."""
    fields = json.loads(ledger_text(body))
    change(fields)
    packed = base64.b64encode(zlib.compress(json.dumps(fields).encode())).decode()
    return body.replace(body.split()[2], packed)


def _text(path):
    return path.read_text("utf-8") if path.exists() else ""
