"""lock-file: new places, plain http and changed hashes, in each ecosystem."""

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
from support.parsers.lock_files import LOCKS, NEW_HASH, NPM_ENTRY, OLD_HASH, PACKAGE, TARBALL, as_json, filled


def findings_on(change, config=b""):
    return list(
        lock_file.check(Subject(Case(input="", model_output=""), change, load_config(config, "", {})))
    )


def reviews(before, after, config=b""):
    findings = findings_on(change_of(before, after), config)
    return [finding.message for finding in findings if finding.severity == "review"]


def messages(path, old, new):
    return reviews({path: old} if old else {}, {path: new})


def npm_lock(*hosts):
    """Return a package-lock.json with one package from each host."""
    packages = {
        f"node_modules/p{n}": NPM_ENTRY | {"version": "1.0.0", "resolved": f"https://{host}/p{n}/-/p{n}.tgz"}
        for n, host in enumerate(hosts)
    }
    return as_json({"packages": packages})


def test_new_lock_files_and_ordinary_updates_are_quiet():
    old = {path: filled(path) for path in LOCKS}
    assert {finding.severity for finding in findings_on(change_of({}, old))} == {"note"}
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
        "https://npm.example.com.other.example/a.tgz",
        "https://npm.example.com@other.example/a.tgz",
        "https://npm.example.com:8443/a.tgz",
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
        return text.replace("https://npm.example.com", "http://packages.example")

    old, new = private(filled("yarn.lock")), private(filled("package-lock.json", "2.0.0"))
    assert findings_on(change_of({"yarn.lock": old}, {"yarn.lock": None, "package-lock.json": new})) == []
    renamed = change_of({"notes.txt": old}, {"notes.txt": None, "yarn.lock": old})
    assert "without encryption" in findings_on(renamed)[0].message


def test_a_first_lock_file_names_the_registry_that_its_entries_agree_on():
    (note,) = findings_on(change_of({}, {"package-lock.json": npm_lock("a.example", "a.example")}))
    assert (note.severity, note.message) == ("note", "packages come from a.example, for the first time here")
    assert messages("package-lock.json", npm_lock(), npm_lock("a.example")) == []


@pytest.mark.parametrize(("hosts", "strays"), [("aab", "b"), ("ab", "ab"), ("baaac", "bc")])
def test_entries_of_a_first_lock_file_that_disagree(hosts, strays):
    found = messages("package-lock.json", None, npm_lock(*(f"{host}.example" for host in hosts)))
    assert found == [f"packages now come from a new place, {host}.example" for host in strays]


def test_a_registry_may_have_one_host_for_its_index_and_one_for_its_files():
    def package(index, files):
        source = f'source = {{ registry = "https://{index}.example/simple" }}\n'
        return filled("uv.lock").replace("files.example.com", f"{files}.example") + source

    usual = 2 * package("index", "files")
    assert messages("uv.lock", None, usual) == []
    for odd in (package("other", "files"), package("index", "other")):
        assert messages("uv.lock", None, usual + odd) == ["packages now come from a new place, other.example"]


def test_packages_without_an_address_outvote_one_that_has_one():
    def entry(name, rest=""):
        return f"  {name}@1.0.0:\n    resolution: {{integrity: sha512-{OLD_HASH}{rest}}}\n"

    odd = entry("c", ", tarball: https://other.example/c/-/c.tgz")
    assert "other.example" in messages("pnpm-lock.yaml", None, entry("a") + entry("b") + odd)[0]
    assert "other.example" in messages("pnpm-lock.yaml", entry("c"), odd)[0]


def test_an_index_on_a_forge_does_not_vouch_for_its_account():
    old = filled("Cargo.lock")
    new = old + PACKAGE + 'source = "git+https://github.com/crates/other"\n'
    assert messages("Cargo.lock", old, new) == ["packages now come from a new place, github.com/crates"]


def test_a_further_lock_file_is_held_to_those_of_its_kind():
    base = {"package-lock.json": npm_lock("a.example")}
    assert findings_on(change_of(base, {"web/package-lock.json": npm_lock("a.example")})) == []
    assert "new place" in reviews(base, {"web/package-lock.json": npm_lock("b.example")})[0]
    assert "new place" in reviews(base, {"npm-shrinkwrap.json": npm_lock("b.example")})[0]
    assert reviews(base, {"Cargo.lock": filled("Cargo.lock"), "pubspec.lock": filled("pubspec.lock")}) == []
    assert reviews(base, {"uv.lock": filled("uv.lock")}) == []
    assert reviews(base, {"package-lock.json": None, "yarn.lock": filled("yarn.lock")}) == []


def test_an_excluded_or_unreadable_lock_file_vouches_for_nothing():
    base = {"package-lock.json": npm_lock("a.example"), "old/package-lock.json": npm_lock("b.example")}
    after = {"package-lock.json": npm_lock("a.example", "b.example")}
    assert reviews(base, after) == []
    assert reviews(base, after, b'exclude = ["old/"]')
    assert reviews(base, after, b'[rules.exclude]\nlock-file = ["old/"]')
    assert reviews(base | {"old/package-lock.json": "[" + npm_lock("b.example")}, after)


@pytest.mark.parametrize(
    ("path", "text", "is_registry"),
    [
        (".npmrc", "@up:registry=https://b.example/\r\n", True),
        (".npmrc", "# registry=https://b.example/\n", False),
        ("web/.yarnrc.yml", 'npmScopes:\n  up:\n    npmRegistryServer: "https://b.example"\n', True),
        ("pyproject.toml", '[[tool.uv.index]]\nname = "b"\nurl = "https://b.example/simple"\n', True),
        ("pyproject.toml", '[[tool.uv.index]]\n[project.urls]\nurl = "https://b.example"\n', False),
        ("requirements.txt", "--extra-index-url https://b.example/simple\n", True),
        (".cargo/config.toml", '[registries.b]\nindex = "sparse+https://b.example/"\n', True),
        ("Gemfile", 'source "https://b.example"\n', True),
    ],
)
def test_registry_settings_count_if_they_were_there_before(path, text, is_registry):
    before = {"package-lock.json": npm_lock("a.example")}
    after = {"package-lock.json": npm_lock("a.example", "b.example")}
    assert bool(reviews(before | {path: text}, after)) != is_registry
    assert reviews(before, after | {path: text})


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
@pytest.mark.parametrize(
    "archive", ["/theft/-/theft", "/@theft/left/-/left", "/left/-/../../theft/-/theft", "/theft?/left/-/left"]
)
def test_the_archive_of_another_package(path, archive):
    new = filled(path, "1.1.0", NEW_HASH).replace("/left/-/left", archive)
    assert messages(path, filled(path), new) == ["left is fetched from the archive of another package"]


def test_a_registry_may_lie_in_a_folder():
    assert messages("yarn.lock", None, filled("yarn.lock").replace("/left/-/", "/api/npm/left/-/")) == []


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
    packed = b"\0\1\2https://npm.example.com/a/-/a.tgz"
    assert "other.example" in messages("bun.lockb", packed, packed + b"https://other.example/b.tgz\0")[0]


def test_a_lock_file_too_large_for_a_patch_is_still_compared(monkeypatch):
    monkeypatch.setattr("judge_hook.git.diff.MAX_PATCH_BYTES", 50)
    change = change_of({"uv.lock": filled("uv.lock")}, {"uv.lock": filled("uv.lock", value=NEW_HASH)})
    assert [finding.line for finding in findings_on(change)] == [4]


@pytest.mark.parametrize(
    ("old", "new", "is_found"),
    [
        (f'"integrity": "sha512-{OLD_HASH}",', f'"integrity": "sha512-{NEW_HASH}",', True),
        (f'"resolved": "{TARBALL}",', '"resolved": "https://other.example/left/-/left.tgz",', True),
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


@pytest.mark.parametrize("address", ["https://api.github.com/repos", "https://api.github.com/repos-of"])
def test_an_address_on_a_forge_that_names_no_account(address):
    (origin,) = addresses_in(address).values()
    assert origin.place.startswith("github.com/")
