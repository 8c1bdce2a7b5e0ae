"""Gather the logs that the Action's runs uploaded. An artifact never changes, so each is fetched once."""

import io
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

import requests
from pydantic import AwareDatetime, BaseModel, ValidationError

from judge_hook.core.errors import JudgeError
from judge_hook.core.progress import Progress
from judge_hook.core.text import plural
from judge_hook.core.threads import Job
from judge_hook.git.push import push_remote
from judge_hook.git.repository import Repository
from judge_hook.github import LOG_ARTIFACT_PREFIX
from judge_hook.github.api.client import Client, GitHubError
from judge_hook.github.api.remote import find_token, github_remote
from judge_hook.store.files import write_atomically

MAX_ZIP_BYTES = 16 * 2**20
MAX_LOG_BYTES = 64 * 2**20
DOWNLOAD_SECONDS = 60
_AT_ONCE = 8  # a download's address is good for one minute
_OLD_IN_A_ROW = 100  # the list comes newest first, but GitHub does not promise it


class _Origin(BaseModel):
    repository_id: int | None = None
    head_repository_id: int | None = None


class _Artifact(BaseModel):
    id: int
    name: str
    size_in_bytes: int
    expired: bool
    created_at: AwareDatetime | None = None
    workflow_run: _Origin | None = None

    def why_unusable(self) -> str | None:
        origin = self.workflow_run
        if not origin or not origin.repository_id or origin.head_repository_id != origin.repository_id:
            return "from a fork, whose workflow can write anything"
        if self.expired:
            return "expired"
        return "too large" if self.size_in_bytes > MAX_ZIP_BYTES else None


class _Unusable(Exception):
    """Raised when one artifact cannot be downloaded or read. The others are still used."""


def client_for(repository: Repository | None) -> Client:
    """A client for the repository that a workflow runs in, or else for that of the push remote."""
    remote = github_remote(_repository_url(repository))
    if not remote:
        raise JudgeError(
            "--github needs a repository whose remote is on GitHub, or GITHUB_REPOSITORY=OWNER/NAME"
        )
    token = find_token(remote.host, use_gh_login=True)
    if not token:
        raise JudgeError("--github needs a token that may read Actions: set GH_TOKEN, or run `gh auth login`")
    return Client(remote.api_url, remote.repository, token)


def _repository_url(repository: Repository | None) -> str:
    named = os.environ.get("GITHUB_REPOSITORY")
    if named:
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
        return f"{server}/{named}"
    return repository.setting(f"remote.{push_remote(repository)}.url") if repository else ""


def gather(
    client: Client, store: Path, since: datetime | None, progress: Progress
) -> tuple[list[Path], list[str]]:
    """Fetch the new logs. Returns every log that was ever fetched, and notes on those that are missing."""
    folder = store / quote(client.repository.lower(), safe="")
    progress.status("listing the Action's artifacts")
    new = [one for one in _listed(client, since) if not (folder / f"{one.id}.jsonl").exists()]
    left_out = Counter(filter(None, (one.why_unusable() for one in new)))
    wanted = [one.id for one in new if not one.why_unusable()]
    for start in range(0, len(wanted), _AT_ONCE):
        progress.status(f"fetching artifact {start + 1:,} of {len(wanted):,}")
        left_out.update(_download(client, wanted[start : start + _AT_ONCE], folder))
    files = sorted(folder.glob("*.jsonl"))
    notes = [f"Left out: {plural(count, 'artifact')} ({why})." for why, count in left_out.items()]
    if not files and not notes:
        age = " that new" if since else ""
        notes.append(f"{client.repository} has no artifact named {LOG_ARTIFACT_PREFIX}*{age}.")
    return files, notes


def _download(client: Client, numbers: list[int], folder: Path) -> list[str]:
    """Download these artifacts' logs into `folder`, in parallel. Returns a reason for each failure."""
    addresses = {number: _address(client, number) for number in numbers}
    jobs = {number: Job(partial(_fetch, url)) for number, url in addresses.items()}
    reasons = []
    for number, job in jobs.items():
        try:
            write_atomically(folder / f"{number}.jsonl", job.result(DOWNLOAD_SECONDS))
        except TimeoutError:
            reasons.append("too slow to download")
        except _Unusable as error:
            reasons.append(str(error))
    return reasons


def _listed(client: Client, since: datetime | None) -> Iterator[_Artifact]:
    """Yield the Action's logs among the repository's artifacts."""
    old_in_a_row = 0
    try:
        for artifact in map(_Artifact.model_validate, client.pages("actions/artifacts", "artifacts")):
            is_old = since and artifact.created_at and artifact.created_at < since
            old_in_a_row = old_in_a_row + 1 if is_old else 0
            if old_in_a_row > _OLD_IN_A_ROW:
                return
            if not is_old and artifact.name.startswith(LOG_ARTIFACT_PREFIX):
                yield artifact
    except ValidationError:
        raise JudgeError("GitHub's list of artifacts is not in the form that Judge knows") from None
    except GitHubError as error:
        hint = " (the token needs `actions: read`)" if error.refused else ""
        raise JudgeError(f"{error}{hint}") from None


def _address(client: Client, number: int) -> str | None:
    """The address to download an artifact from. None if it went away after it was listed."""
    try:
        url = client.location(f"actions/artifacts/{number}/zip")
    except GitHubError as error:
        if error.status in (404, 410):
            return None
        raise JudgeError(f"{error}; what was fetched is kept for the next try") from None
    if urlsplit(url).scheme not in ("https", urlsplit(client.api_url).scheme):
        raise JudgeError(f"GitHub gave no https address for artifact {number}")
    return url


def _fetch(url: str | None) -> bytes:
    """Download a log. Its address is signed and on another host, so it gets no token and is not shown."""
    if not url:
        raise _Unusable("expired")
    data = bytearray()
    try:
        # An `auth` that does nothing keeps requests from adding a password from .netrc.
        with requests.get(
            url, auth=lambda same: same, allow_redirects=False, stream=True, timeout=15
        ) as reply:
            if reply.status_code != 200:
                raise _Unusable(f"the download answered {reply.status_code}")
            for piece in reply.iter_content(2**16):
                data += piece
                if len(data) > MAX_ZIP_BYTES:
                    raise _Unusable("too large")
    except requests.RequestException as error:
        raise _Unusable(f"the download failed: {type(error).__name__}") from None
    return _log_in(bytes(data))


def _log_in(archive: bytes) -> bytes:
    """Read the log from a zip file. Nothing is extracted, so a member's name decides no path."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            member = zipped.getinfo("verdicts.jsonl")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # zipfile unpacks the other methods without a bound
            with zipped.open(member) as file:
                log = file.read(MAX_LOG_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise _Unusable("not a zip file with a verdicts.jsonl") from None
    if len(log) > MAX_LOG_BYTES:
        raise _Unusable("too large")
    return log
