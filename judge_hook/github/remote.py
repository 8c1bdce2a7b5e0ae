"""From a git remote to its repository on GitHub and a token for it. Loads no library."""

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
    host: str
    api_url: str
    repository: str  # OWNER/NAME


def github_remote(url: str) -> Remote | None:
    """None for a host other than github.com or one that the environment names: no token may go there."""
    if not (found := _URL.fullmatch(url)):
        return None
    host, repository = found["host"].lower(), found["repository"]
    server = os.environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
    if host == urlsplit(server).hostname and (api_url := os.environ.get("GITHUB_API_URL")):
        return Remote(host, api_url, repository)
    if host in _GITHUB_HOSTS:
        return Remote("github.com", "https://api.github.com", repository)
    if host in (urlsplit(server).hostname, os.environ.get("GH_HOST", "").lower()):
        api_url = f"https://api.{host}" if host.endswith(".ghe.com") else f"https://{host}/api/v3"
        return Remote(host, api_url, repository)
    return None


def find_token(host: str, use_gh_login: bool = False) -> str:
    """The token in the environment, else, if allowed, that of `gh`'s login. Empty if there is none."""
    names = ["GH_TOKEN", "GITHUB_TOKEN"]
    if host != "github.com":
        names.insert(0, "GH_ENTERPRISE_TOKEN")
    token = next((token for name in names if (token := os.environ.get(name, "").strip())), "")
    if token or not use_gh_login:
        return token
    from judge_hook.core.programs import find_program

    if not (gh := find_program("gh")):  # by name alone, Windows would run one in the work tree
        return ""
    try:
        command = [gh, "auth", "token", "--hostname", host]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=3, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()
