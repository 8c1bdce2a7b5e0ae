"""Find a git remote's repository on GitHub, and a token for it. This loads no library."""

import os
import re
import subprocess
from typing import NamedTuple
from urllib.parse import urlsplit

_URL = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+(?=/[^/]+/[^/]))?[:/]/?"
    r"(?P<repository>[\w-][\w.-]*/[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)
_GITHUB_HOSTS = ("github.com", "ssh.github.com", "www.github.com")


class Remote(NamedTuple):
    """A repository on GitHub or on an Enterprise Server."""

    host: str
    api_url: str
    repository: str  # OWNER/NAME


def github_remote(url: str) -> Remote | None:
    """The repository behind a remote's URL.

    Returns None unless the host is github.com or is named in the environment, since it will get a token.
    """
    found = _URL.fullmatch(url)
    if not found:
        return None
    host, repository = found["host"].lower(), found["repository"]
    server = os.environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
    api_url = os.environ.get("GITHUB_API_URL")
    if host == urlsplit(server).hostname and api_url:
        return Remote(host, api_url, repository)
    if host in _GITHUB_HOSTS:
        return Remote("github.com", "https://api.github.com", repository)
    if host in (urlsplit(server).hostname, os.environ.get("GH_HOST", "").lower()):
        api_url = f"https://api.{host}" if host.endswith(".ghe.com") else f"https://{host}/api/v3"
        return Remote(host, api_url, repository)
    return None


def find_token(host: str, use_gh_login: bool = False) -> str:
    """The token in the environment, or else that of `gh`'s login if allowed. It is empty if there is none."""
    names = ["GH_TOKEN", "GITHUB_TOKEN"]
    if host != "github.com":
        names.insert(0, "GH_ENTERPRISE_TOKEN")
    for name in names:
        token = os.environ.get(name, "").strip()
        if token:
            return token
    return _token_of_gh(host) if use_gh_login else ""


def _token_of_gh(host: str) -> str:
    from judge_hook.core.programs import find_program

    gh = find_program("gh")  # by name alone, Windows would run one in the work tree
    if not gh:
        return ""
    try:
        command = [gh, "auth", "token", "--hostname", host]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=3, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()
