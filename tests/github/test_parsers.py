import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.records import Coverage, Finding, Outcome
from judge_hook.github.decisions import Command, parse_command
from judge_hook.github.ledger import MAX_CHARS, MAX_ENTRIES, Entry, Ledger, unpack
from judge_hook.github.people import code_owners
from judge_hook.github.remote import github_remote
from judge_hook.github.runner import command
from judge_hook.github.tasks import split_criteria, without_comments
from support.tokens import noise


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/judge run", Command("run")),
        ("/JUDGE Reject  it\r\nbreaks", Command("reject", reason="it breaks")),
        ("/judge dismiss `ABC123`: wrong", Command("dismiss", "abc123", "wrong")),
        ("/judge dismiss abc123", Command("")),
        ("/judge", Command("")),
        ("/judgement accept x", None),
        ("try /judge accept x", None),
    ],
)
def test_commands(body, expected):
    assert parse_command(body) == expected


@given(texts("/judge ", "accept ", "reject ", "dismiss ", "abc ", "\n"))
def test_no_decision_is_without_a_reason(body):
    found = parse_command(body)
    assert not found or found.verb in ("", "run") or found.reason.strip()


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("a.txt", ["all"]),
        ("src/deep/a.py", ["py", "acme/team"]),
        ("docs/a.md", ["docs"]),
        ("docs/deep/a.md", ["all"]),
        ("vendor/a.py", []),
        ("my app/[id].js", ["spaced"]),
    ],
)
def test_code_owners(path, owners):
    lines = ["# note", "* @all", "", "*.py @Py @acme/team a@example.com # @not", "docs/* @docs", "/vendor/"]
    assert code_owners("\r\n".join([*lines, r"my\ app/[id].js @spaced", "!a.txt @not"]), [path]) == owners


@given(texts("*", "/", "\\", "[", "!", "#", " @a", "\n", "**"))
def test_any_code_owners_file_can_be_read(text):
    assert all(f"@{name}" in text.lower() for name in code_owners(text, ["a/b.py"]))


@pytest.mark.parametrize("heading", ["## Acceptance Criteria", "**Done when:**", "acceptance criteria:"])
def test_criteria(heading):
    body = f"Do it.\n{heading}\n- [ ] one\n```\n# code\n```\n## Notes\nLater."
    assert split_criteria(body) == ("Do it.\n## Notes\nLater.", "- [ ] one\n```\n# code\n```")


@given(texts("## Acceptance criteria\n", "# Other\n", "```\n", "\nkeep\n"))
def test_splitting_an_issue_loses_no_line(body):
    assert "".join(split_criteria(body)).count("keep") == body.count("keep")


@given(texts("<!--", "-->", "a"))
def test_an_unclosed_comment_hides_nothing(text):
    assert without_comments(text + "end").endswith("end")


@pytest.mark.parametrize(
    ("url", "api_url"),
    [
        ("https://github.com/acme/app.js.git", "https://api.github.com"),
        ("git@github.com:acme/app.js", "https://api.github.com"),
        ("ssh://git@ssh.github.com:443/acme/app.js.git", "https://api.github.com"),
        ("https://x:y@GitHub.com/acme/app.js/", "https://api.github.com"),
        ("git@git.example.com:acme/app.js.git", "https://git.example.com/api/v3"),
        ("https://github.com.example.org/acme/app.js", None),
        ("https://example.org/a@github.com/acme/app.js", None),
        ("/srv/acme/app.js", None),
    ],
)
def test_only_a_known_host_is_github(monkeypatch, url, api_url):
    monkeypatch.setenv("GH_HOST", "git.example.com")
    remote = github_remote(url)
    assert (remote and remote[1:]) == (api_url and (api_url, "acme/app.js"))


@given(texts("https://", "github.com", "@", "/", ":", "..", "a/b"))
def test_a_remote_is_one_owner_and_one_name(url):
    remote = github_remote(url)
    assert not remote or (remote.host, remote.repository.count("/")) == ("github.com", 1)


@given(texts("\n", "\r", "::", ",", "%0A", "##["), texts("\n", "::", ",", "%"))
def test_no_text_ends_a_workflow_command(message, path):
    line = command("error", message, file="a" + path)
    assert len(line.splitlines()) == 1 and "##[" not in line
    assert not {":", ","} & set(line.split("::")[1])


@given(texts("<!-- judge-hook:ledger ", " -->", "eJwDAAAAAAE=", "="))
def test_no_text_is_a_ledger_by_chance(body):
    assert unpack(body) == Ledger()


def test_the_ledger_fits_whatever_it_holds():
    findings = [Finding(rule="r", severity="block", message=noise(300, n)) for n in range(500)]
    coverage = Coverage(judged=[noise(60, n) for n in range(3000)])
    versions = {"judge_prompt_version": "1", "rubric_version": "1"}
    outcome = Outcome(verdict="reject", digest="d", findings=findings, coverage=coverage, **versions)
    ledger = Ledger()
    for at in range(2 * MAX_ENTRIES):
        head = noise(40, at, "0123456789abcdef")
        ledger.record(Entry(at=at, head=head, digest=noise(64, at), verdict="reject"), outcome)
    packed = ledger.pack()
    assert len(packed) < MAX_CHARS + 100
    assert unpack(packed).entries == ledger.entries and "cut short" in unpack(packed).outcome.notes[0]
