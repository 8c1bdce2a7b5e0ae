"""lock-file: new places, plain http and changed hashes, in each ecosystem."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.config import load_config
from judge_hook.core.records import Case
from judge_hook.git.sources import text_change
from judge_hook.rules import Subject, lock_file
from judge_hook.rules.common.locks.origins import addresses_in
from judge_hook.rules.common.locks.pins import Unreadable, read_lock
from support.changes import change_of

OLD_HASH, NEW_HASH = "a1" * 32, "b2" * 32
TARBALL = "https://registry.npmjs.org/left/-/left-VERSION.tgz"
NPM_ENTRY = {"version": "VERSION", "resolved": TARBALL, "integrity": "sha512-HASH"}
WHEEL = "https://files.pythonhosted.org/packages/left-VERSION.whl"
PACKAGE = '[[package]]\nname = "left"\nversion = "VERSION"\n'


def as_json(value):
    return json.dumps(value, indent=2) + "\n"


# One package each, with VERSION and HASH to fill in.
LOCKS = {
    "package-lock.json": as_json({"packages": {"": {"name": "app"}, "node_modules/left": NPM_ENTRY}}),
    "npm-shrinkwrap.json": as_json({"dependencies": {"up": {"dependencies": {"left": NPM_ENTRY}}}}),
    "yarn.lock": f'left@^1, left@~1:\n  version "VERSION"\n  resolved "{TARBALL}"\n  integrity sha512-HASH\n',
    "berry/yarn.lock": '__metadata:\n  cacheKey: 8\n\n"left@npm:^1":\n  version: VERSION\n'
    '  resolution: "left@npm:VERSION"\n  checksum: HASH\n',
    "pnpm-lock.yaml": "packages:\n\n  '@up/left@VERSION':\n    resolution: {integrity: sha512-HASH}\n",
    "old/pnpm-lock.yaml": "packages:\n  /left/VERSION_up@2:\n    resolution:\n      integrity: sha512-HASH\n",
    "bun.lock": '{\n  "packages": {\n    "left": ["left@VERSION", "", {}, "sha512-HASH"],\n  }\n}\n',
    "deno.lock": as_json({"npm": {"left@VERSION": {"integrity": "sha512-HASH"}}}),
    "old/deno.lock": as_json({"npm": {"packages": {"left@VERSION": {"integrity": "sha512-HASH"}}}}),
    "poetry.lock": PACKAGE + 'files = [\n  {file = "left-VERSION.whl", hash = "sha256:HASH"},\n]\n',
    "old/poetry.lock": PACKAGE
    + '[metadata.files]\nleft = [{file = "left-VERSION.whl", hash = "sha256:HASH"}]\n',
    "pdm.lock": PACKAGE + f'files = [{{url = "{WHEEL}", hash = "sha256:HASH"}}]\n',
    "uv.lock": PACKAGE + f'sdist = {{ url = "{WHEEL}", hash = "sha256:HASH" }}\n',
    "pylock.toml": PACKAGE.replace("package", "packages")
    + f'wheels = [{{url = "{WHEEL}", hashes = {{sha256 = "HASH"}}}}]\n',
    "Pipfile.lock": as_json(
        {
            "_meta": {"sources": [{"url": "https://pypi.org/simple"}]},
            "default": {"left": {"hashes": ["sha256:HASH"], "version": "==VERSION"}, "app": {"path": "."}},
        }
    ),
    "Cargo.lock": PACKAGE
    + 'source = "registry+https://github.com/rust-lang/crates.io-index"\nchecksum = "HASH"\n',
    "old/Cargo.lock": '[metadata]\n"checksum left VERSION (registry)" = "HASH"\n',
    "go.sum": "example.com/left vVERSION h1:HASH=\n",
    "Gemfile.lock": "GEM\n  remote: https://rubygems.org/\n\nCHECKSUMS\n  left (VERSION) sha256=HASH\n",
    "composer.lock": as_json(
        {
            "packages": [
                {
                    "name": "up/left",
                    "version": "VERSION",
                    "dist": {"url": "https://api.github.com/repos/up/left/zipball", "reference": "HASH"},
                    "homepage": "http://left-VERSION.example",
                }
            ]
        }
    ),
    "packages.lock.json": as_json(
        {"dependencies": {"net8.0": {"Left": {"resolved": "VERSION", "contentHash": "HASH"}}}}
    ),
    "gradle/verification-metadata.xml": '<a xmlns="http://schema.example">\n'
    '<component group="up" name="left" version="VERSION">\n'
    '<artifact name="left.jar">\n<sha256 value="HASH"/>\n',
    "Package.resolved": as_json(
        {
            "pins": [
                {
                    "identity": "left",
                    "location": "https://github.com/up/left.git",
                    "state": {"revision": "HASH", "version": "VERSION"},
                }
            ]
        }
    ),
    "pubspec.lock": 'packages:\n  left:\n    description:\n      sha256: "HASH"\n      url: "https://pub.dev"\n'
    '    version: "VERSION"\n',
    "mix.lock": '%{\n  "left": {:hex, :left, "VERSION", "HASH", [:mix], [], "hexpm"},\n}\n',
    ".terraform.lock.hcl": 'provider "up/left" {\n  version = "VERSION"\n'
    '  hashes = [\n    "zh:HASH",\n  ]\n}\n',
}


def filled(path, version="1.0.0", value=OLD_HASH):
    return LOCKS[path].replace("VERSION", version).replace("HASH", value)


def findings_on(change):
    return list(lock_file.check(Subject(Case(input="", model_output=""), change, load_config(b"", "", {}))))


def messages(path, old, new):
    return [one.message for one in findings_on(change_of({path: old} if old else {}, {path: new}))]


def test_new_lock_files_and_ordinary_updates_are_quiet():
    old = {path: filled(path) for path in LOCKS}
    assert findings_on(change_of({}, old)) == []
    assert findings_on(change_of(old, {path: filled(path, "1.1.0", NEW_HASH) for path in LOCKS})) == []
    assert findings_on(change_of(old, dict.fromkeys(old))) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_another_hash_for_the_same_version(newline):
    old = {path: filled(path).replace("\n", newline) for path in LOCKS}
    new = {path: text.replace(OLD_HASH, NEW_HASH) for path, text in old.items()}
    findings = findings_on(change_of(old, new))
    assert sorted(finding.path for finding in findings) == sorted(LOCKS)
    for finding in findings:
        assert "left" in finding.message.lower() and "1.0.0 changed" in finding.message
        assert NEW_HASH in new[finding.path].split("\n")[finding.line - 1]


@pytest.mark.parametrize(
    ("scheme", "said"), [("https://mirror.", "new place"), ("http://", "without encryption")]
)
def test_another_host_or_plain_http(scheme, said):
    old = {path: filled(path) for path in LOCKS if "https://" in LOCKS[path]}
    findings = findings_on(
        change_of(old, {path: text.replace("https://", scheme) for path, text in old.items()})
    )
    assert {finding.path for finding in findings if said in finding.message} == set(old)


@pytest.mark.parametrize(
    "address",
    [
        "https://registry.npmjs.org.other.example/a.tgz",
        "https://registry.npmjs.org@other.example/a.tgz",
        "https://registry.npmjs.org:8443/a.tgz",
        "HTTPS:\\/\\/other.example\\/a.tgz",
        "htt\\u0070s://other.example/a.tgz",
        "https:other.example/a.tgz",
        "https://[::1]/a.tgz",
        "git+ssh://git@github.com/other/left.git",
        "https://github.com/trusted/../other/left.git",
        "git@github.com:other/left.git",
        "github:other/left",
    ],
)
def test_a_new_place_however_it_is_written(address):
    old = filled("package-lock.json").replace('"app"', '"app", "resolved": "github:trusted/app"')
    new = old.replace(TARBALL.replace("VERSION", "1.0.0"), address)
    (message,) = messages("package-lock.json", old, new)
    assert "new place" in message


def test_a_place_that_was_in_use_is_not_new():
    def private(text):
        return text.replace("https://registry.npmjs.org", "http://packages.example")

    old, new = private(filled("yarn.lock")), private(filled("package-lock.json", "2.0.0"))
    assert findings_on(change_of({"yarn.lock": old}, {"yarn.lock": None, "package-lock.json": new})) == []
    renamed = change_of({"notes.txt": old}, {"notes.txt": None, "yarn.lock": old})
    assert "new place" in findings_on(renamed)[0].message


def test_addresses_that_only_describe_a_package_are_ignored():
    old = filled("package-lock.json")
    described = (
        '"funding": {"url": "http://gifts.example"}, "deprecated": "see https://news.example", "version"'
    )
    assert messages("package-lock.json", old, old.replace('"version"', described)) == []
    old = filled("pnpm-lock.yaml")
    assert (
        messages("pnpm-lock.yaml", old, f"# http://a.example\n{old}    deprecated: http://b.example\n") == []
    )
    disguised = as_json({"dependencies": {"support": {"version": "https://other.example/a.tgz"}}})
    assert messages("package-lock.json", None, disguised)


@pytest.mark.parametrize("path", ["package-lock.json", "yarn.lock"])
def test_the_archive_of_another_package(path):
    new = filled(path, "1.1.0", NEW_HASH).replace("/left/-/left", "/theft/-/theft")
    assert messages(path, filled(path), new) == ["left is fetched from the archive of another package"]


def test_an_alias_is_no_other_package():
    assert (
        messages("yarn.lock", None, filled("yarn.lock").replace("left@^1, left@~1", '"old@npm:left@^1"'))
        == []
    )


def test_further_files_and_stronger_hashes_are_quiet():
    old = filled("Pipfile.lock")
    assert messages("Pipfile.lock", old, old.replace('"hashes": [', f'"hashes": ["sha256:{NEW_HASH}",')) == []
    old = filled("package-lock.json")
    assert messages("package-lock.json", old.replace(f"sha512-{OLD_HASH}", "sha1-abc"), old) == []
    new = filled("berry/yarn.lock", value=NEW_HASH).replace("cacheKey: 8", "cacheKey: 9")
    assert messages("yarn.lock", filled("berry/yarn.lock"), new) == []


def test_where_all_packages_live_on_a_forge_only_a_move_counts():
    old = filled("composer.lock")
    assert messages("composer.lock", old, old.replace("up/left", "down/right")) == []
    moved = filled("composer.lock", "2.0.0").replace("repos/up", "repos/down")
    assert messages("composer.lock", old, moved) == [
        "up/left now comes from github.com/down, not github.com/up"
    ]


def test_a_lock_file_that_breaks_or_is_binary():
    assert messages("uv.lock", filled("uv.lock"), "[[") == ["the lock file can no longer be read"]
    packed = b"\0\1\2https://registry.npmjs.org/a/-/a.tgz"
    assert "other.example" in messages("bun.lockb", packed, packed + b"https://other.example/b.tgz\0")[0]


def test_a_lock_file_too_large_for_a_patch_is_still_compared(monkeypatch):
    monkeypatch.setattr("judge_hook.git.diff.MAX_PATCH_BYTES", 50)
    change = change_of({"uv.lock": filled("uv.lock")}, {"uv.lock": filled("uv.lock", value=NEW_HASH)})
    assert [finding.line for finding in findings_on(change)] == [4]


@pytest.mark.parametrize(
    ("old", "new", "is_found"),
    [
        (f'"integrity": "sha512-{OLD_HASH}",', f'"integrity": "sha512-{NEW_HASH}",', True),
        (f'"resolved": "{TARBALL}",', '"resolved": "https://other.example/a.tgz",', True),
        (f'"content-hash": "{OLD_HASH}",', f'"content-hash": "{NEW_HASH}",', False),
        ('"url": "https://gifts.example"', '"url": "https://tips.example"', False),
    ],
)
def test_a_case_that_holds_only_a_diff(old, new, is_found):
    patch = f"--- a/package-lock.json\n+++ b/package-lock.json\n@@ -9 +9 @@\n-{old}\n+{new}\n"
    assert [finding.line for finding in findings_on(text_change(patch))] == ([9] if is_found else [])


def test_it_asks_for_review_unless_the_file_is_excluded(said):
    before, after = {"go.sum": filled("go.sum")}, {"go.sum": filled("go.sum", value=NEW_HASH)}
    assert said(before, after) == {"review lock-file"}
    assert said(before, after, 'exclude = ["go.sum"]') == set()


pieces = st.sampled_from(["", "\n", '"', "{", "[]", "null", "1", ":", "@", "\\", "://", " = ", "\\u"])


@given(st.sampled_from(sorted(LOCKS)), st.data())
def test_a_damaged_lock_file_is_read_or_called_unreadable(path, data):
    text = filled(path)
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(pieces) + text[start + data.draw(st.integers(0, 20)) :]
    with suppress(Unreadable):
        lock = read_lock(path, text)
        assert all(isinstance(field, str) for pin in lock.pins for field in pin)
        assert all(origin.place for origin in addresses_in(lock.fetching_text).values())


@given(
    st.from_regex(r"[a-z]{1,8}(\.[a-z]{2,5}){1,2}", fullmatch=True), st.sampled_from(["", "me@", "a:b@c@"])
)
def test_the_host_is_what_a_client_would_connect_to(host, user):
    (origin,) = addresses_in(f'resolved "https://{user}{host.upper()}/a@b/c.tgz"').values()
    assert origin.place == host
