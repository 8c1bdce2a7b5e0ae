import io
import json
import os
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from judge_hook.github.api import artifacts
from support.logs import ago, judged, log_text, overridden

TOKEN = "loopback-token"
LISTING = "/repos/acme/calc/actions/artifacts"


def zipped(text, name="verdicts.jsonl", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, text)
    return data.getvalue()


class Host(ThreadingHTTPServer):
    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.answer, self.requests = f"http://127.0.0.1:{self.server_port}", answer, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        url = urlsplit(self.path)
        status, body, headers = self.server.answer(url.path, dict(parse_qsl(url.query)), self.headers)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(data)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class GitHub:
    """The API, which wants the token, and the download host, which refuses one."""

    def __init__(self):
        self.api, self.downloads = Host(self._api), Host(self._download)
        self.listed, self.files, self.refusals = [], {}, {}

    def upload(self, content, days=0, fork=False, **fields):
        number = len(self.listed) + 1
        self.files[number] = content if isinstance(content, bytes) else zipped(log_text(*content))
        usual = {"id": number, "name": f"judge-log-{number}-1", "size_in_bytes": 500, "expired": False}
        origin = {"id": number, "repository_id": 1, "head_repository_id": 2 if fork else 1}
        self.listed.insert(0, usual | {"created_at": ago(days), "workflow_run": origin} | fields)
        return number

    def _api(self, path, query, headers):
        if headers.get("Authorization", "").split()[-1:] != [TOKEN]:
            return 401, {"message": "Bad credentials"}, {}
        if path == LISTING:
            page, size = int(query.get("page", 1)), min(int(query.get("per_page", 30)), 100)
            link = f'<{self.api.url}{path}?per_page={size}&page={page + 1}>; rel="next"'
            body = {
                "total_count": len(self.listed),
                "artifacts": self.listed[(page - 1) * size : page * size],
            }
            return 200, body, {"Link": link} if page * size < len(self.listed) else {}
        if not (number := next((one for one in self.files if path == f"{LISTING}/{one}/zip"), None)):
            return 404, {"message": "Not Found"}, {}
        return self.refusals.get(
            number, (302, b"", {"Location": f"{self.downloads.url}/{number}?sig=signed"})
        )

    def _download(self, path, query, headers):
        if "Authorization" in headers or query != {"sig": "signed"} or not path[1:].isdecimal():
            return 403, b"", {}
        return 200, self.files[int(path[1:])], {}


@pytest.fixture
def github(monkeypatch):
    github = GitHub()
    monkeypatch.setenv("GITHUB_API_URL", github.api.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/calc")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    yield github
    for host in (github.api, github.downloads):
        host.shutdown()
        host.server_close()


def test_logs_are_gathered_once_and_no_credential_follows_the_redirect(github, summary):
    Path(os.environ["HOME"], ".netrc").write_text("default login dev password private\n")
    rejected = judged("reject")
    github.upload([rejected])
    for _ in range(110):
        github.upload(b"", name="coverage")
    for content in [overridden(rejected, "accept")], *([judged("accept")] for _ in range(9)):
        github.upload(content)
    found = summary("--github", "--since", "30d")
    assert (found["logs"], found["changes"], len(found["disagreements"]), found["notes"]) == (11, 10, 1, [])
    assert not any(
        "Authorization" in headers or TOKEN in str(headers) for _, headers in github.downloads.requests
    )
    github.listed.clear()  # they expire
    assert summary("--github")["changes"] == 10
    assert len(github.downloads.requests) == 11


def test_old_artifacts_are_neither_fetched_nor_listed_to_the_end(github, summary):
    for _ in range(350):
        github.upload(b"", days=40)
    github.upload([judged("accept")])
    github.upload(b"", days=40)
    assert summary("--github", "--since", "30d")["changes"] == 1
    assert (len(github.api.requests), len(github.downloads.requests)) == (3, 1)


def test_what_cannot_be_used_is_named_and_the_rest_counts(github, summary, monkeypatch):
    monkeypatch.setattr(artifacts, "MAX_ZIP_BYTES", 5000)
    monkeypatch.setattr(artifacts, "MAX_LOG_BYTES", 50_000)
    text = log_text(judged("reject"))
    github.upload([judged("accept")])
    github.upload([judged("accept")], fork=True)
    github.upload(b"", expired=True)
    github.refusals[github.upload(b"")] = 410, {"message": "Artifact has expired"}, {}
    github.refusals[github.upload(b"")] = 302, b"", {"Location": f"{github.downloads.url}/x?sig=signed"}
    github.upload(b"", size_in_bytes=5001)
    github.upload(b"x" * 5001)
    github.upload(zipped(text + "\n" * 50_000))
    for content in b"no zip", zipped(text, "../verdicts.jsonl"), zipped(text, method=zipfile.ZIP_BZIP2):
        github.upload(content)
    found = summary("--github")
    assert found["changes"] == 1
    assert sorted(found["notes"]) == [
        "Left out: 1 artifact (from a fork, whose workflow can write anything).",
        "Left out: 1 artifact (the download answered 403).",
        "Left out: 2 artifacts (expired).",
        "Left out: 3 artifacts (not a zip file with a verdicts.jsonl).",
        "Left out: 3 artifacts (too large).",
    ]


def test_a_rate_limit_stops_the_report_and_the_next_try_goes_on(github, cli, summary):
    for _ in range(9):
        github.upload([judged("accept")])
    github.refusals[1] = 403, {"message": "API rate limit exceeded"}, {"Retry-After": 3000}
    assert "rate limit" in cli("report", "--github", code=3).err
    github.refusals.clear()
    assert summary("--github")["changes"] == 9
    assert len(github.downloads.requests) == 9


def test_the_remote_names_the_repository_and_marks_reach_the_actions_runs(
    github, repo, cli, summary, monkeypatch
):
    monkeypatch.delenv("GITHUB_REPOSITORY")
    monkeypatch.chdir(repo.path)
    assert "remote is on GitHub" in cli("report", "--github", code=3).err
    repo.git("remote", "set-url", "origin", "git@github.com:acme/calc.git")
    assert "has no artifact" in cli("report", "--github").out
    github.upload([accepted := judged("accept")])
    cli("mark", "right", "--github", "--run-id", accepted.run_id)
    assert summary("--github")["agreement"]["from_marks"] == 1


def test_a_missing_or_bad_token_is_named(github, cli, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "another")
    assert "Bad credentials" in cli("report", "--github", code=3).err
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "set GH_TOKEN" in cli("report", "--github", code=3).err
