"""The stand-in GitHub's one repository: its state, and the rules of each call."""

import itertools
import subprocess
from datetime import UTC, datetime
from typing import NamedTuple

NAME = "acme/app"
BOT = "github-actions[bot]"
WORKFLOW_TOKEN, FORK_TOKEN, AUTHOR_TOKEN = "workflow-token", "fork-token", "author-token"
_SCOPES = ("contents", "statuses", "pull-requests", "issues")
START = 1_800_000_000
ROUTES = []


class Refusal(Exception):
    def __init__(self, status, message, is_violation=False):
        super().__init__(message)
        self.status, self.is_violation = status, is_violation


class Token(NamedTuple):
    login: str
    permissions: dict

    def need(self, scope, level):
        if self.permissions.get(scope) not in (level, "write"):
            raise Refusal(403, "Resource not accessible by integration")


def route(verb, path, permission=None, fields=""):
    def register(handle):
        ROUTES.append(
            (verb, path if path[:1] == "/" else f"/repos/{NAME}/{path}", permission, fields, handle)
        )
        return handle

    return register


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def valid(condition, message):
    if not condition:
        raise Refusal(422, f"Validation Failed: {message}", is_violation=True)


class Api:
    def __init__(self, git_folder, site):
        self.git_folder, self.site = git_folder, site
        self.now = START  # a second passes with each request; the runner's clock is not this one
        self.tokens = {
            WORKFLOW_TOKEN: Token(BOT, dict.fromkeys(_SCOPES, "write") | {"contents": "read"}),
            FORK_TOKEN: Token(BOT, dict.fromkeys(_SCOPES, "read")),
            AUTHOR_TOKEN: Token("author", dict.fromkeys(_SCOPES, "write")),
        }
        self.access = {"admin": "admin", "author": "write", "reviewer": "write", "other": "write"}
        self.access["reader"] = "read"
        self.teams = {}  # seen only by people's tokens
        self.repository = {"full_name": NAME, "default_branch": "main", "private": True}
        self.has_issues = True
        self.issues, self.pulls, self.comments, self.reviews = {}, {}, {}, {}
        self.statuses, self.requested = {}, {}
        self.commit_authors = {}
        self.ids = itertools.count(1000)

    def git(self, *arguments):
        command = ["git", "--git-dir", str(self.git_folder), *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd="/").stdout.strip()

    def time(self):
        self.now += 1
        return datetime.fromtimestamp(self.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def add_issue(self, login, title, body, labels=()):
        number = len(self.issues) + 1
        self.issues[number] = {
            "number": number,
            "title": title,
            "body": body,
            "state": "open",
            "user": user(login),
            "labels": [{"name": name} for name in labels],
            "html_url": f"{self.site}/issues/{number}",
        }
        self.comments[number], self.reviews[number], self.requested[number] = [], [], []
        return self.issues[number]

    def add_comment(self, number, login, body):
        comment_id, time = next(self.ids), self.time()
        address = f"{self.site}/issues/{number}#issuecomment-{comment_id}"
        comment = {"id": comment_id, "user": user(login), "body": body, "html_url": address}
        self.comments[number].append(comment | {"created_at": time, "updated_at": time})
        return self.comments[number][-1]

    def pull(self, number):
        if int(number) not in self.pulls:
            raise Refusal(404, "Not Found")
        issue = {key: value for key, value in self.issues[int(number)].items() if key != "pull_request"}
        return issue | self.pulls[int(number)]

    def _issue(self, token, number, level):
        if int(number) not in self.issues:
            raise Refusal(404, "Not Found")
        token.need("pull-requests" if int(number) in self.pulls else "issues", level)
        if int(number) not in self.pulls and not self.has_issues:
            raise Refusal(410, "Issues are disabled for this repo")
        return self.issues[int(number)]

    @route("GET", "/user")
    def get_user(self, token):
        if token.login.endswith("[bot]"):
            raise Refusal(403, "Resource not accessible by integration")
        return user(token.login)

    @route("GET", f"/repos/{NAME}")
    def get_repository(self, token):
        return self.repository

    @route("GET", r"/orgs/acme/teams/([\w.-]+)/memberships/([^/]+)")
    def get_membership(self, token, team, login):
        if token.login == BOT or login not in self.teams.get(team, ()):
            raise Refusal(404, "Not Found")
        return {"state": "active", "role": "member"}

    @route("GET", r"collaborators/([^/]+)/permission")
    def get_permission(self, token, login):
        if login.lower() not in self.access:
            raise Refusal(404, f"{login} is not a user")
        return {"permission": self.access[login.lower()]}

    @route("POST", r"statuses/([0-9a-f]{40})", "statuses", "state context description target_url")
    def post_status(self, token, commit, **status):
        valid(self.git("cat-file", "-t", commit) == "commit", "no commit found for SHA")
        valid(status["state"] in ("error", "failure", "pending", "success"), "state")
        valid(len(status["description"]) <= 140, "description is too long")
        valid(max(status["description"]) <= "\uffff", "description doesn't accept 4-byte Unicode")
        valid(status["target_url"].startswith("http"), "target_url")
        same_name = [one for one in self.statuses.get(commit, []) if one["context"] == status["context"]]
        if len(same_name) >= 1000:
            raise Refusal(422, "This SHA and context has reached the maximum number of statuses.")
        self.statuses.setdefault(commit, []).append(status)
        return status

    @route("GET", r"commits/([0-9a-f]{40})/status", "statuses")
    def get_status(self, token, commit):
        return {"statuses": list({one["context"]: one for one in self.statuses.get(commit, [])}.values())}

    @route("GET", r"commits/([0-9a-f]{40})/pulls", "pull-requests")
    def pulls_of_commit(self, token, commit):
        pulls = map(self.pull, self.pulls)
        return [one for one in pulls if commit in (*self.commits_of(one), one.get("merge_commit_sha"))]

    def commits_of(self, pull):
        """Its head, and what that has and its base branch lacks."""
        head, base = pull["head"]["sha"], f"refs/heads/{pull['base']['ref']}"
        listed = ["git", "rev-list", "--ignore-missing", head, "--not", base, "--"]
        return [
            head,
            *subprocess.run(listed, cwd=self.git_folder, capture_output=True, text=True).stdout.split(),
        ]

    @route("GET", "pulls", "pull-requests", "state head")
    def list_pulls(self, token, state="open", head=None):
        valid(head is None or ":" in head, "head is OWNER:BRANCH")
        pulls = [self.pull(number) for number in reversed(self.pulls)]
        return [one for one in pulls if one["state"] == state and head in (None, one["head"]["label"])]

    @route("GET", r"pulls/(\d+)", "pull-requests")
    def get_pull(self, token, number):
        return self.pull(number)

    @route("GET", r"pulls/(\d+)/commits", "pull-requests")
    def list_commits(self, token, number):
        pull = self.pull(number)
        commits = self.git("rev-list", "--reverse", f"{pull['base']['ref']}..{pull['head']['sha']}").split()
        login = pull["user"]["login"]
        return [{"sha": one, "author": user(self.commit_authors.get(one, login))} for one in commits]

    @route("GET", r"pulls/(\d+)/reviews", "pull-requests")
    def list_reviews(self, token, number):
        return self.reviews[self.pull(number)["number"]]

    @route("POST", r"pulls/(\d+)/requested_reviewers", "pull-requests", "reviewers team_reviewers")
    def request_review(self, token, number, reviewers=(), team_reviewers=()):
        pull = self.pull(number)
        valid(pull["user"]["login"].lower() not in reviewers, "review cannot be requested from the author")
        valid(not any("/" in slug for slug in team_reviewers), "a team is named by its slug alone")
        valid(0 < len(reviewers) + len(team_reviewers) <= 15, "1 to 15 reviewers")
        teams = {} if token.login == BOT else self.teams
        if not (set(reviewers) <= set(self.access) and set(team_reviewers) <= set(teams)):
            raise Refusal(422, "Reviews may only be requested from collaborators.")
        self.requested[pull["number"]] += [*reviewers, *team_reviewers]
        return pull

    @route("GET", "issues", "issues", "state labels")
    def list_issues(self, token, state="open", labels=None):
        listed = [one for n, one in reversed(self.issues.items()) if self.has_issues or n in self.pulls]
        listed = [one for one in listed if one["state"] == state]
        return [one for one in listed if not labels or {"name": labels} in one["labels"]]

    @route("POST", "issues", "issues", "title body labels")
    def create_issue(self, token, title, body, labels):
        if not self.has_issues:
            raise Refusal(410, "Issues are disabled for this repo")
        valid(0 < len(title) <= 256 and len(body) <= 65_536, "title or body")
        return self.add_issue(token.login, title, body, labels)

    @route("GET", r"issues/(\d+)")
    def get_issue(self, token, number):
        return self._issue(token, number, "read")

    @route("PATCH", r"issues/(\d+)", None, "title body state")
    def edit_issue(self, token, number, **changes):
        valid(len(changes.get("body", "")) <= 65_536, "body is too long")
        valid(changes.get("state", "open") in ("open", "closed"), "state")
        self._issue(token, number, "write").update(changes)
        return self.issues[int(number)]

    @route("GET", r"issues/(\d+)/comments")
    def list_comments(self, token, number):
        return self.comments[self._issue(token, number, "read")["number"]]

    @route("POST", r"issues/(\d+)/comments", None, "body")
    def create_comment(self, token, number, body):
        valid(0 < len(body) <= 65_536, "body is too long")
        return self.add_comment(self._issue(token, number, "write")["number"], token.login, body)

    @route("PATCH", r"issues/comments/(\d+)", None, "body")
    def edit_comment(self, token, comment_id, body):
        valid(0 < len(body) <= 65_536, "body is too long")
        for number, comments in self.comments.items():
            for comment in (one for one in comments if one["id"] == int(comment_id)):
                self._issue(token, number, "write")
                comment.update(body=body, updated_at=self.time())
                return comment
        raise Refusal(404, "Not Found")

    @route("POST", r"issues/(\d+)/labels", None, "labels")
    def add_labels(self, token, number, labels):
        own = self._issue(token, number, "write")["labels"]
        own += [{"name": name} for name in labels if {"name": name} not in own]
        return own

    @route("DELETE", r"issues/(\d+)/labels/([^/]+)")
    def remove_label(self, token, number, name):
        own = self._issue(token, number, "write")["labels"]
        if {"name": name} not in own:
            raise Refusal(404, "Label does not exist")
        own.remove({"name": name})
        return own
