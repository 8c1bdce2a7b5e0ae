"""Read from each kind of lock file which content it pins for each version of a package."""

import json
import re
from collections.abc import Callable, Iterator
from posixpath import basename
from typing import Any, NamedTuple

from judge_hook.rules.common.locks.origins import addresses_in, fetching_lines, fetching_strings

MAX_LOCK_CHARS = 16 * 2**20

# Values of `Pin.artifact` that stand for no file.
ANY_FILE = "any file"  # the lock lists hashes without saying of what, and the list may grow
ACCOUNT = "account"  # the value is the account on a forge that all versions come from
TARBALL = "tarball"  # the value is the address of an npm package's archive


class Pin(NamedTuple):
    """One thing that a lock file fixes about a package, usually a hash."""

    package: str
    version: str
    artifact: str  # which of the version's files, or by which algorithm
    value: str


class Lock(NamedTuple):
    """What a lock file holds."""

    pins: list[Pin]
    fetching_text: str  # the parts of it whose addresses are fetched from


class Unreadable(Exception):
    """The text is not in the format that its name promises."""


def read_lock(path: str, text: str) -> Lock:
    """Parse a lock file of any kind. If the format is unknown, only its download addresses are read."""
    name = basename(path)
    if name in _DOCUMENT_READERS:
        return _read_document(name, text)
    text = text.replace("\r\n", "\n")
    pins = list(_LINE_READERS[name](text)) if name in _LINE_READERS else []
    is_only_hashes = name == "verification-metadata.xml"
    return Lock(pins, "" if is_only_hashes else fetching_lines(text))


def _read_document(name: str, text: str) -> Lock:
    import tomli

    load, reader = _DOCUMENT_READERS[name]
    try:
        document = json.loads(text) if load == "json" else tomli.loads(text)
        pins = [Pin(*map(str, pin)) for pin in reader(document) if pin.value]
        return Lock(pins, "\n".join(fetching_strings(document)))
    except (ValueError, AttributeError, LookupError, TypeError, RecursionError):  # any other shape
        raise Unreadable from None


def _hashes(package: str, version: str, listed: str | None, file: str = "") -> Iterator[Pin]:
    """Yield a pin for each hash in a field such as "sha1-… sha512-…" or "sha256:…"."""
    for value in (listed or "").split():
        algorithm = re.match(r"\w{1,8}(?=[-:/=].)", value)
        yield Pin(package, version, f"{file} {algorithm[0] if algorithm else ''}".strip(), value)


def _is_released(version: str) -> bool:
    """Say whether a version is a release number, whose content should never change.

    A branch, a folder or an address may rightly give other content under one name.
    """
    return version[:1].isdigit()


def _npm(document: Any) -> Iterator[Pin]:
    for path, entry in document.get("packages", {}).items():
        yield from _npm_entry(entry.get("name") or path.rpartition("node_modules/")[2], entry)
    waiting = [document]  # the older form, which nests
    while waiting:
        for name, entry in waiting.pop().get("dependencies", {}).items():
            waiting.append(entry)
            yield from _npm_entry(name, entry)


def _npm_entry(name: str, entry: Any) -> Iterator[Pin]:
    version, resolved = entry.get("version", ""), entry.get("resolved") or ""
    if _is_released(version) and not resolved.startswith(("git", "file:")):
        yield from _hashes(name, version, entry.get("integrity"))
        yield Pin(name, version, TARBALL, resolved)


def _yarn(text: str) -> Iterator[Pin]:
    cache_key = re.search(r"(?m)^  cacheKey: (\S+)", text)  # the checksums of Yarn 2 depend on it
    for entry in re.finditer(r"(?m)^([^\s#].*):\n((?:[ \t].*\n?)+)", text):
        fields = dict(re.findall(r'(?m)^  "?(\w+)"?:? "?([^"\n]*)', entry[2]))
        version = fields.get("version", "")
        if re.fullmatch(r".[^@]*@npm:[^@]*", fields.get("resolution", "")):
            name = fields["resolution"].rpartition("@")[0]
            yield from _hashes(name, version, fields.get("checksum"), cache_key[1] if cache_key else "")
        elif "resolved" in fields and "/-/" in fields["resolved"]:
            request = entry[1].partition(",")[0].strip('"')
            name = _requested_package(request)
            address, _, sha1 = fields["resolved"].partition("#")
            yield from _hashes(name, version, fields.get("integrity"))
            yield from _hashes(name, version, sha1, "address")
            yield Pin(name, version, TARBALL, address)


def _requested_package(request: str) -> str:
    """Return the package that `name@^1` or `alias@npm:name@^1` asks for."""
    _, is_alias, target = request.partition("@npm:")
    wanted = target if is_alias and not re.match(r"[\d^~<>=*]", target) else request
    return wanted[:1] + wanted[1:].partition("@")[0]


def _pnpm(text: str) -> Iterator[Pin]:
    # The look ahead spares a long line that is no entry from being split in every way.
    for entry in re.finditer(r"(?m)^  (?=\S*:\n    )['\"]?/?([^\s'\"(]+)\S*:\n((?:    .*\n?)+)", text):
        key = re.fullmatch(r"(@?[^@]+?)[@/](\d[^_/]*)(?:_.*)?", entry[1])
        integrity = re.search(r"\bintegrity: ['\"]?([\w+/=-]+)", entry[2])
        if key and integrity:
            yield from _hashes(key[1], key[2], integrity[1])


def _bun(text: str) -> Iterator[Pin]:
    for name, version, integrity in re.findall(r'(?m)\["(@?[^@"]+)@(\d[^"]*)",.*"(sha\d+-[^"]+)"\]', text):
        yield from _hashes(name, version, integrity)


def _deno(document: Any) -> Iterator[Pin]:
    for registry in ("npm", "jsr"):
        # Each version of the format has put "packages" at another depth.
        listed = document.get("packages", document).get(registry, {})
        for key, entry in listed.get("packages", listed).items():
            name, _, version = key.partition("_")[0].rpartition("@")
            yield from _hashes(name or key, version, entry.get("integrity"))
    for address, value in document.get("remote", {}).items():
        yield Pin(address, "", "", value)


def _python(document: Any) -> Iterator[Pin]:
    """Yield the pins of a Poetry, PDM, uv or pylock.toml lock file: the hashes of each version's files."""
    apart = document.get("metadata", {}).get("files", {})  # older Poetry and PDM
    for package in document.get("package") or document.get("packages", []):
        name, version = package["name"], package.get("version", "")
        files = [*package.get("files", []), *package.get("wheels", []), package.get("sdist", {})]
        for file in [*files, *apart.get(name, []), *apart.get(f"{name} {version}", [])]:
            filename = basename(file.get("file") or file.get("url") or file.get("name") or "")
            named = (f"{algorithm}:{value}" for algorithm, value in file.get("hashes", {}).items())
            if filename:
                yield from _hashes(name, version, file.get("hash") or " ".join(named), filename)


def _pipenv(document: Any) -> Iterator[Pin]:
    for group, packages in document.items():
        if group == "_meta":
            continue
        for name, entry in packages.items():
            if "version" in entry:
                version = entry["version"].lstrip("=")
                yield from (Pin(name, version, ANY_FILE, value) for value in entry.get("hashes", []))


def _cargo(document: Any) -> Iterator[Pin]:
    for package in document.get("package", []):
        yield Pin(package["name"], package["version"], "", package.get("checksum"))
    for key, value in document.get("metadata", {}).items():  # the first format
        _, name, version, _ = key.split(" ", 3)
        yield Pin(name, version, "", "" if value == "<none>" else value)


def _go(text: str) -> Iterator[Pin]:
    for module, version, value in re.findall(r"(?m)^[ \t]*(\S+)[ \t]+(\S+)[ \t]+(\S+)[ \t]*$", text):
        yield from _hashes(module, version, value)


def _bundler(text: str) -> Iterator[Pin]:
    for name, version, listed in re.findall(r"(?m)^  (\S+) \((\S+)\) (\w+=\S+)", text):
        yield from _hashes(name, version, listed.replace(",", " "))


def _composer(document: Any) -> Iterator[Pin]:
    for package in [*document.get("packages", []), *(document.get("packages-dev") or [])]:
        name, version = package["name"], package["version"]
        for side in ("source", "dist"):
            place = package.get(side) or {}
            yield from _account(name, place.get("url", ""))
            if (
                not version.startswith("dev-")
                and not version.endswith("-dev")
                and place.get("type") != "path"
            ):
                yield Pin(name, version, side, place.get("reference", ""))
                yield Pin(name, version, f"{side} shasum", place.get("shasum", ""))


def _account(package: str, address: str) -> Iterator[Pin]:
    for origin in addresses_in(address).values():
        if origin.is_account:
            yield Pin(package, "", ACCOUNT, origin.place)


def _nuget(document: Any) -> Iterator[Pin]:
    for packages in document.get("dependencies", {}).values():
        for name, entry in packages.items():
            yield Pin(name, entry.get("resolved", ""), "", entry.get("contentHash"))


def _gradle(text: str) -> Iterator[Pin]:
    package = version = file = algorithm = ""
    for tag, inside in re.findall(r"<(component|artifact|md5|sha\d+|also-trust)\s([^<>]*)>", text):
        attributes = dict(re.findall(r"\b(\w++)=[\"']([^\"']*)", inside))
        if tag == "component":
            package = f"{attributes.get('group')}:{attributes.get('name')}"
            version = attributes.get("version", "")
        elif tag == "artifact":
            file = attributes.get("name", "")
        else:
            algorithm = algorithm if tag == "also-trust" else tag
            yield Pin(package, version, f"{file} {algorithm}", attributes.get("value", ""))


def _swift(document: Any) -> Iterator[Pin]:
    for pin in document.get("object", document).get("pins", []):
        name, state = pin.get("identity") or pin["package"], pin["state"]
        yield from _account(name, pin.get("location") or pin.get("repositoryURL", ""))
        if state.get("version"):
            yield Pin(name, state["version"], "", state.get("revision"))


def _dart(text: str) -> Iterator[Pin]:
    entry = r"(?m)^  (\w+):\n(?:    .*\n)*?      sha256: \"?(\w+).*\n(?:    .*\n)*?    version: \"?([^\s\"]+)"
    for name, value, version in re.findall(entry, text):
        yield Pin(name, version, "", value)


def _elixir(text: str) -> Iterator[Pin]:
    for name, version, value in re.findall(r'\{:hex, :"?(\w+)"?, "([^"]+)", "(\w+)"', text):
        yield Pin(name, version, "", value)


def _terraform(text: str) -> Iterator[Pin]:
    for name, block in re.findall(r'(?m)^provider "([^"]+)" \{\n((?:[ \t].*\n|\n)*+)', text):
        version = re.search(r'version\s*= "([^"]+)"', block)
        for value in re.findall(r'"((?:h1|zh):[^"]+)"', block):
            yield Pin(name, version[1] if version else "", ANY_FILE, value)


_DOCUMENT_READERS: dict[str, tuple[str, Callable[[Any], Iterator[Pin]]]] = {
    "package-lock.json": ("json", _npm),
    "npm-shrinkwrap.json": ("json", _npm),
    "deno.lock": ("json", _deno),
    "Pipfile.lock": ("json", _pipenv),
    "composer.lock": ("json", _composer),
    "packages.lock.json": ("json", _nuget),
    "Package.resolved": ("json", _swift),
    "poetry.lock": ("toml", _python),
    "pdm.lock": ("toml", _python),
    "uv.lock": ("toml", _python),
    "pylock.toml": ("toml", _python),
    "Cargo.lock": ("toml", _cargo),
}
_LINE_READERS: dict[str, Callable[[str], Iterator[Pin]]] = {
    "yarn.lock": _yarn,
    "pnpm-lock.yaml": _pnpm,
    "bun.lock": _bun,
    "go.sum": _go,
    "go.work.sum": _go,
    "Gemfile.lock": _bundler,
    "gems.locked": _bundler,
    "verification-metadata.xml": _gradle,
    "pubspec.lock": _dart,
    "mix.lock": _elixir,
    ".terraform.lock.hcl": _terraform,
}
