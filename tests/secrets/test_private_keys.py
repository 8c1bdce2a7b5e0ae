import json

import pytest

from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.masking import mask
from support.tokens import certain_kinds, is_hidden, noise, private_key

KEY = private_key().replace("q", "/")
HEADER, *BODY, FOOTER = KEY.splitlines()


def each_line(layout, lines=(HEADER, *BODY, FOOTER)):
    return "".join(layout.format(line) + "\n" for line in lines)


LINE_LAYOUTS = ["{}", "{}\r", "    {}", "// {}", "//{}", " * {}", "# {}", "-- {}", "; {}", '  "{}\\n" +']


@pytest.mark.parametrize(
    "text",
    [
        *map(each_line, LINE_LAYOUTS),
        *map(each_line, ["REM {}", "{}<br>", 'echo "{}" >> id_rsa', "12:00:01 INFO {}"]),
        json.dumps({"private_key": KEY}),
        json.dumps({"private_key": KEY}).replace("/", "\\/"),
        json.dumps(json.dumps(KEY)),
        KEY.replace("\n", "&#10;"),
        KEY.replace("\n", "%0A").replace("/", "%2F").replace(" ", "%20"),
        "PuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 13\n" + each_line("{}", BODY) + "Private-MAC: 0\n",
        "MIIEvQ" + "IBADANBgkqhkiG9w0BAQEFAASC" + "".join(BODY),
    ],
    ids=range(21),
)
def test_a_key_is_found_however_it_is_wrapped(text):
    masked = mask(text)
    assert certain_kinds(text) == ["private-key"]
    assert all(is_hidden(line, masked) for line in BODY)
    assert masked.count("\n") == text.count("\n")


@pytest.mark.parametrize("layout", LINE_LAYOUTS, ids=repr)
def test_the_middle_of_a_key_is_masked_without_its_header(layout):
    text = each_line(layout, BODY[9:])
    assert not certain_kinds(text)
    assert all(is_hidden(line, mask(text)) for line in BODY[9:])


@pytest.mark.parametrize(
    "text",
    [
        KEY[:96] + "...",
        f"{KEY[:96]}\n...\n{FOOTER}",
        f"{HEADER}\n{'x' * 64}\n{FOOTER}",
        f'pem.replace("{HEADER}", "").replace("{FOOTER}", "")',
        f'START = "{HEADER}"\n' + "check(the, text)\n" * 20 + f'SUM = "{noise(64)}"\nEND = "{FOOTER}"',
    ],
    ids=range(5),
)
def test_samples_and_code_that_reads_keys_do_not_block(text):
    assert not certain_kinds(text)


def test_a_certificate_is_not_taken_for_a_key():
    certificate = KEY.replace("RSA PRIVATE KEY", "CERTIFICATE")
    assert not any("key" in secret.kind for secret in find_secrets(certificate))
