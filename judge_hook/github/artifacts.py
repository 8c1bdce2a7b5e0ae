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
from judge_hook.github.client import Client, GitHubError
from judge_hook.github.remote import find_token, github_remote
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

    def fault(self) -> str | None:
        origin = self.workflow_run
        if not origin or not origin.repository_id or origin.head_repository_id != origin.repository_id:
            return "from a fork, whose workflow can write anything"
        if self.expired:
            return "expired"
        return "too large" if self.size_in_bytes > MAX_ZIP_BYTES else None


class _Unusable(Exception):
    """One artifact cannot be had; the others still count."""


def client_for(repository: Repository | None) -> Client:
    """For the repository that a workflow runs in, else for that of the push remote."""
    if named := os.environ.get("GITHUB_REPOSITORY"):
        url = f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com').rstrip('/')}/{named}"
    else:
        url = repository.setting(f"remote.{push_remote(repository)}.url") if repository else ""
    if not (remote := github_remote(url)):
        raise JudgeError(
            "--github needs a repository whose remote is on GitHub, or GITHUB_REPOSITORY=OWNER/NAME"
        )
    if not (token := find_token(remote.host, use_gh_login=True)):
        raise JudgeError("--github needs a token that may read Actions: set GH_TOKEN, or run `gh auth login`")
    return Client(remote.api_url, remote.repository, token)


def gather(
    client: Client, store: Path, since: datetime | None, progress: Progress
) -> tuple[list[Path], list[str]]:
    """Every log gathered so far, even if its artifact has since expired; and notes on what is missing."""
    folder = store / quote(client.repository.lower(), safe="")
    progress.status("listing the Action's artifacts")
    new = [one for one in _listed(client, since) if not (folder / f"{one.id}.jsonl").exists()]
    faults = Counter(fault for one in new if (fault := one.fault()))
    wanted = [one.id for one in new if not one.fault()]
    for start in range(0, len(wanted), _AT_ONCE):
        progress.status(f"fetching artifact {start + 1:,} of {len(wanted):,}")
        addresses = {number: _address(client, number) for number in wanted[start : start + _AT_ONCE]}
        for number, job in {number: Job(partial(_fetch, url)) for number, url in addresses.items()}.items():
            try:
                write_atomically(folder / f"{number}.jsonl", job.result(DOWNLOAD_SECONDS))
            except TimeoutError:
                faults["too slow to download"] += 1
            except _Unusable as fault:
                faults[str(fault)] += 1
    files = sorted(folder.glob("*.jsonl"))
    notes = [f"Left out: {plural(count, 'artifact')} ({why})." for why, count in faults.items()]
    if not files and not notes:
        notes.append(
            f"{client.repository} has no artifact named {LOG_ARTIFACT_PREFIX}*{' that new' * bool(since)}."
        )
    return files, notes


def _listed(client: Client, since: datetime | None) -> Iterator[_Artifact]:
    old = 0
    try:
        for artifact in map(_Artifact.model_validate, client.pages("actions/artifacts", "artifacts")):
            old = old + 1 if since and artifact.created_at and artifact.created_at < since else 0
            if old > _OLD_IN_A_ROW:
                return
            if not old and artifact.name.startswith(LOG_ARTIFACT_PREFIX):
                yield artifact
    except ValidationError:
        raise JudgeError("GitHub's list of artifacts is not in the form that Judge knows") from None
    except GitHubError as error:
        raise JudgeError(f"{error}{' (the token needs `actions: read`)' * error.refused}") from None


def _address(client: Client, number: int) -> str | None:
    """None if the artifact went away after it was listed."""
    try:
        url = client.location(f"actions/artifacts/{number}/zip")
    except GitHubError as error:
        if error.status in (404, 410):
            return None
        raise JudgeError(f"{error}; what was fetched is kept for the next try") from None
    if urlsplit(url).scheme not in ("https", urlsplit(client.requester.base_url).scheme):
        raise JudgeError(f"GitHub gave no https address for artifact {number}")
    return url


def _fetch(url: str | None) -> bytes:
    """The address is signed, and its host is not GitHub's API: it gets no token, and shows in no message."""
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
    """Nothing is extracted, so a member's name decides no path."""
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
