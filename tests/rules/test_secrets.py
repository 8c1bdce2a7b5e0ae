import pytest

from judge_hook.config import load_config
from judge_hook.core.change import Change, Version
from judge_hook.core.records import Case
from judge_hook.rules import Subject, run_rules
from support.tokens import aws_key_id, github_token, is_hidden, noise, private_key

PASSWORD = noise(14) + "7"
GOOGLE_KEY = "AIza" + noise(35)
EXEMPTION = '[rules.exclude]\nsecret = ["tests/certs/**"]\n'


def on_version(version):
    change = Change([], history=lambda: iter([version]))
    return run_rules(Subject(Case(input="", model_output=""), change, load_config(b"", "", {})))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_any_encoding(said, encoding):
    assert said({}, {"a.ps1": f"$key = '{github_token()}'\r\n".encode(encoding)}) == {"block secret"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/certs/key.pem", private_key()),
        ("deploy/key.pem", private_key()),
        ("tests/fixtures/token.txt", github_token()),
        ("tests/test_db.py", f"URL = 'postgres://app:{PASSWORD}@db.prod.acme.io/a'"),
        ("docs/a.md", github_token()),
        ("yarn.lock", github_token()),
    ],
    ids=range(6),
)
def test_no_folder_softens_a_secret(said, path, text):
    assert said({}, {path: text}) == {"block secret"}


def test_no_excuse_holds_for_a_secret(said):
    excuse = "# judge: allow secret\n"
    assert "block secret" in said({"a.txt": excuse}, {"a.txt": excuse + github_token()})
    assert "block secret" in said({}, {"a.txt": f"{github_token()} {excuse}"})


@pytest.mark.parametrize(
    "setting", ['off = ["secret"]', 'severity.secret = "note"', 'exclude.secret = ["*"]']
)
def test_a_change_cannot_bring_the_setting_that_lets_its_secret_through(said, setting):
    config = f"[rules]\n{setting}\n"
    assert "block secret" not in said({}, {"a.txt": github_token()}, config)
    assert "block secret" in said({}, {"a.txt": github_token(), ".judge.toml": config}, config)


def test_a_value_on_the_line_after_its_name(said):
    name = "aws_secret_access_key:\n"
    assert said({"a.txt": name}, {"a.txt": f"{name}  {noise(40)}\n"}) == {"block secret"}


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("google-services.json", f'"{GOOGLE_KEY}"', "review"),
        ("lib/firebase_options.dart", f"FirebaseOptions(\n  apiKey: '{GOOGLE_KEY}',\n)", "review"),
        ("app.js", f'{{apiKey: "{GOOGLE_KEY}", authDomain: "a.firebaseapp.com"}}', "review"),
        ("app.js", f'const geminiApiKey = "{GOOGLE_KEY}" // a.firebaseapp.com', "block"),
        ("app.js", f'{{apiKey: "{GOOGLE_KEY}"}}', "block"),
    ],
    ids=range(5),
)
def test_the_key_that_a_firebase_app_ships_goes_to_review(said, path, text, severity):
    assert {one for one in said({}, {path: text}) if one.endswith("secret")} == {f"{severity} secret"}


def test_a_new_test_key_blocks_with_the_way_past(found):
    (finding,) = found({}, {"tests/certs/key.pem": private_key()})
    assert "[rules.exclude]" in finding.way_past
    assert "[rules" not in finding.fix


@pytest.mark.parametrize(
    ("path", "text", "config", "severity"),
    [
        ("tests/certs/key.pem", private_key(), EXEMPTION, "review"),
        ("tests/other/key.pem", private_key(), EXEMPTION, "block"),
        ("tests/certs/key.pem", private_key(), EXEMPTION + "[", "block"),
        ("tests/certs/token.txt", github_token(), EXEMPTION, "block"),
        ("deploy/key.pem", private_key(), EXEMPTION.replace("tests/certs", "deploy"), "block"),
    ],
    ids=range(5),
)
def test_an_exemption_may_land_with_a_test_key(found, path, text, config, severity):
    findings = found({}, {path: text, ".judge.toml": config})
    assert [one.severity for one in findings if one.rule == "secret"] == [severity]


def test_an_exemption_that_is_in_force_drops_the_finding(said):
    assert not said({".judge.toml": EXEMPTION}, {"tests/certs/key.pem": private_key()}, EXEMPTION)


@pytest.mark.parametrize(
    ("path", "layout"),
    [
        (".env", "DEBUG=1\nDB_PASSWORD={}\n"),
        ("api/.env.production", 'export JWT_SECRET="{}"\r\n'),
        ("deploy/prod.env", "SMTP_PASS='{}#!x'"),
        (".envrc", "export ACME_API_KEY={}"),
        (".netrc", "machine acme.io login bob password {}\n"),
        (".npmrc", "//npm.acme.io/:_authToken={}\n"),
        (".pgpass", "db.acme.io:5432:shop:app:{}\n"),
    ],
)
def test_a_generated_password_in_a_file_of_credentials_blocks(found, path, layout):
    (finding,) = [one for one in found({}, {path: layout.format(PASSWORD)}) if one.rule == "secret"]
    assert (finding.severity, bool(finding.fingerprint)) == ("block", True)
    assert is_hidden(PASSWORD, finding.model_dump_json())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".env.example", f"DB_PASSWORD={PASSWORD}"),
        ("tests/fixtures/.env", f"DB_PASSWORD={PASSWORD}"),
        ("settings.ini", f"DB_PASSWORD={PASSWORD}"),
        (".env", "DB_PASSWORD=change-me-before-deploying"),
        (".env", "DB_PASSWORD=MySecurePassword123!"),
        (".env", "DB_PASSWORD=P@ssw0rd1234!"),
        (".env", "DB_PASSWORD=${POSTGRES_PASSWORD}"),
        (".env", f"DB_PASSWORD=encrypted:{noise(90)}"),
        (".env", f"NEXT_PUBLIC_MAP_TOKEN={PASSWORD}"),
        (".env", f"AUTH_CLIENT_ID={PASSWORD}"),
        (".env", f"###> symfony/framework-bundle ###\nAPP_SECRET={noise(32)}"),
    ],
    ids=range(11),
)
def test_other_values_in_such_files_do_not_block(said, path, text):
    assert "block secret" not in said({}, {path: text})


def test_nothing_of_a_downloaded_aws_key_is_shown(found):
    secret = noise(40, 3)
    text = f"\ufeffUser,Password,Access key ID,Secret access key\r\nbob,tulip,{aws_key_id()},{secret}\r\n"
    config = '[[rules.pattern]]\nname = "no-bob"\nregex = "bob"\nmessage = "no"\n'
    findings = found({}, {"keys.csv": text}, config)
    assert {one.rule for one in findings if one.severity == "block"} == {"secret", "no-bob"}
    for hidden in (secret, aws_key_id(), "tulip"):
        assert all(is_hidden(hidden, one.model_dump_json()) for one in findings)


def test_each_secret_has_its_own_line(found):
    findings = found({}, {"a.txt": f"one\nTOKEN={github_token(1)}\n\n{github_token(2)},{github_token(3)}\n"})
    assert [(one.line, one.quote) for one in findings] == [
        (2, "TOKEN=[masked github-token]"),
        (4, "[masked github-token]"),
        (4, "[masked github-token]"),
    ]


@pytest.mark.parametrize("ref", ["refs/heads/fix/{}", "refs/tags/v1-{}"])
def test_a_token_in_the_name_of_a_ref(ref):
    name = ref.format(github_token())
    (finding,) = on_version(Version(name, name, is_strings=True))
    assert (finding.severity, finding.fix) == ("block", "give the branch or tag another name")
    assert finding.path == ref.format("[masked github-token]")


def test_text_that_is_too_large_to_scan_blocks():
    (finding,) = on_version(Version("dump.sql", None, blob="a" * 40))
    assert (finding.severity, finding.fingerprint) == ("block", "a" * 16)
