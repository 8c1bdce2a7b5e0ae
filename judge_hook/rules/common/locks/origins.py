"""Find the places from which a lock file fetches packages."""

import re
from collections import Counter
from collections.abc import Iterator
from posixpath import normpath
from typing import NamedTuple
from urllib.parse import unquote

# Anyone can publish on these, so there an origin is the host together with the account.
_FORGES = {name: name for name in ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")}
_FORGES |= dict.fromkeys(
    ("api.github.com", "codeload.github.com", "raw.githubusercontent.com", "www.github.com"), "github.com"
)
_SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_UNENCRYPTED = ("http", "git", "ftp")

_PATH = r"(?P<path>(?:(?!https?://)[^\s\"'<>#?,)\x00-\x1f])*+)"
_ADDRESS = (
    r"(?i)(?P<index>registry\+)?"  # how Cargo marks a registry's index, which may be a repository on a forge
    r"(?:(?P<scheme>https?:[/\\]*+|(?:git|ssh|ftp)://)(?:[^\s/\\\"'#?]*@)?|git@(?=[\w.-]+\.[a-z]+[:/]))"
    rf"(?P<host>[\w.%-]++(?::\d++(?=[/\"'\s]|$))?|\[[\da-f:]++\]){_PATH}"
)
_SHORTHAND = r"\b(github|gitlab|bitbucket):([\w.-]++)/"
_ESCAPE = r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|U(000[\da-fA-F]{5})|/)"

# Keys whose addresses only describe a package.
_DESCRIPTIVE_KEYS = frozenset(
    """_readme authors deprecated description extra funding homepage license notification-url scripts
    suggest support""".split()
)


class Origin(NamedTuple):
    """A place that packages come from."""

    place: str  # a host; on a forge also the account, and for a registry's index the repository too
    is_unencrypted: bool

    @property
    def is_account(self) -> bool:
        """Whether the origin is an account on a code host such as GitHub, and not a whole host."""
        return self.place.count("/") == 1


def addresses_in(text: str) -> dict[str, Origin]:
    """Return each address in a text, with its origin."""
    return dict(_each_address(text))


def count_addresses(text: str) -> Counter[tuple[str, Origin]]:
    """Count how often each address, with its origin, stands in a text."""
    return Counter(_each_address(text))


def _each_address(text: str) -> Iterator[tuple[str, Origin]]:
    if "\\" in text:
        text = re.sub(_ESCAPE, _unescaped, text)
    for match in re.finditer(_ADDRESS, text):
        yield match[0], _origin(match)
    for match in re.finditer(_SHORTHAND, text):
        yield match[0], Origin(f"{_SHORTHANDS[match[1]]}/{match[2].lower()}", False)


def fetching_strings(value: object) -> Iterator[str]:
    """Yield the keys and strings of a parsed lock file that may be addresses to fetch from."""
    if isinstance(value, str):
        if ":" in value:
            yield value
    elif isinstance(value, list):
        for item in value:
            yield from fetching_strings(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            is_package = isinstance(item, dict) and ("version" in item or "resolved" in item)
            if is_package or key not in _DESCRIPTIVE_KEYS:
                yield from fetching_strings(key)
                yield from fetching_strings(item)


def fetching_lines(text: str) -> str:
    """Drop the comments from a lock file's lines, and the fields that only describe a package."""
    keys = "|".join(_DESCRIPTIVE_KEYS)
    return re.sub(rf"(?m)^[ \t]*+(?:#|\"?(?:{keys})\"? ?[:=] ?(?=[^\s{{])).*+", "", text)


def _origin(address: re.Match[str]) -> Origin:
    scheme = (address["scheme"] or "").partition(":")[0].lower()
    host = address["host"].lower().removesuffix(":443")
    if host not in _FORGES:
        return Origin(host, scheme in _UNENCRYPTED)
    # Resolved as a client would, so that `trusted/../other` is `other`.
    path = normpath("/" + unquote(address["path"]).replace("\\", "/").lstrip(":/")).lower()
    if host == "api.github.com":
        path = path.removeprefix("/repos")
    if address["index"]:
        return Origin(_FORGES[host] + path, scheme in _UNENCRYPTED)
    account = path.removeprefix("/").partition("/")[0]
    return Origin(f"{_FORGES[host]}/{account}", scheme in _UNENCRYPTED)


def _unescaped(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else "/"
