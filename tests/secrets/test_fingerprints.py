import json

import pytest

from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.fingerprints import fingerprint
from support.tokens import aws_key_id, github_token, noise, private_key

TOKEN = github_token()
GITLAB = "glpat-" + noise(30)


def fingerprints(text):
    return [fingerprint(secret, text) for secret in find_secrets(text) if secret.certain]


# As the first release computed them. Its stored decisions hold only while these stay the same.
@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (TOKEN, "14d24ac2926488d9"),
        (f'TOKEN = "bob:{TOKEN}"', "7714d0c839ae2bb6"),
        (f'url = "https://bob:x-{TOKEN}@github.com/a"', "a689f99bad84ae71"),
        (f"GITLAB_TOKEN={GITLAB}.01.1a2b3c4d5", "5099eb8530addc71"),
        (f"see {GITLAB}.01.1a2b3c4d5", "994eb3a6f32eef5a"),
        (f'DB_PASS="bob:{TOKEN}"', "14d24ac2926488d9"),
        (private_key(), "4e730b3792671413"),
        (json.dumps(private_key()), "020e01206e553ef0"),
        (f"{aws_key_id()},{noise(40)}", "309e9a18fb09f118"),
    ],
    ids=range(9),
)
def test_stored_fingerprints_still_match(text, stored):
    assert fingerprints(text) == [stored]


def test_a_wrapping_does_not_change_the_fingerprint():
    assert fingerprints(TOKEN.replace("_", "%5F")) == fingerprints(TOKEN)
