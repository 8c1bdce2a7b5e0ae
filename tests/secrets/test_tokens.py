import base64
import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.masking import mask
from judge_hook.secrets.shapes import ALPHABETS, SLOT, read_forms, shape_of
from support.fakes import fake_secrets
from support.tokens import aws_key_id, certain_kinds, github_token, is_hidden, noise

HEX = "0123456789abcdef"


def filled(form, seed):
    chance = random.Random(seed)

    def fill(slot):
        alphabet = re.findall(f"[{ALPHABETS[slot[1]]}]", string.printable)
        return "".join(chance.choices(alphabet, k=int(slot[2])))

    text = re.sub(SLOT, fill, form.text.replace("(", "").replace(")", ""))
    return f"{form.vendor.upper()}_KEY={text}" if form.vendor else text


@pytest.mark.parametrize("seed", range(5))
def test_each_documented_format_is_named_and_masked(seed):
    for kind, text in fake_secrets(seed).items():
        (secret,) = find_secrets(f'setting = "{text}"')
        assert (secret.kind, secret.certain) == (kind, True)
        assert secret.value[-16:] not in mask(text)
        assert mask(mask(text)) == mask(text)


def test_every_form_in_the_table_is_found():
    for seed, form in enumerate(read_forms()):
        text = filled(form, seed)
        found = [(secret.kind, secret.certain) for secret in find_secrets(f"see {text} now")]
        assert found[-1] == (form.kind, form.certain), text


def test_no_pattern_has_an_open_ended_repeat():
    for form in read_forms():
        assert not re.search(r"[\])](?:[*+]|\{\d+,\})", shape_of(form).pattern), form


@pytest.mark.parametrize(
    ("kind", "token"),
    [
        ("anthropic-key", "sk-ant-usr-" + noise(95)),
        ("anthropic-key", "sk-ant-oat01-" + noise(95)),
        ("github-token", f"ghs_123456_eyJ{noise(33)}.eyJ{noise(300, 1)}.{noise(40, 2)}-{noise(45, 3)}"),
        ("sentry-token", f"sntrys_eyJpYXQiO{noise(130)}==_{noise(43, 1)}"),
        ("gitlab-token", "glptt-" + noise(40, 0, HEX)),
    ],
    ids=range(5),
)
def test_newer_formats_are_masked_to_their_end(kind, token):
    assert certain_kinds(token) == [kind]
    assert mask(f"use {token} here") == f"use [masked {kind}] here"


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY",
        "ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a",
        "ghp_" + "x" * 36,
        "sk-" + "1234567890abcdef" * 2,
        "sk-" + "abc123def456ghi789jkl012mno345pqr678",
        "sk-ant-api03-" + "put-the-key-from-the-console-in-this-place",
        "glpat-" + "YOUR_TOKEN_GOES_RIGHT_HERE",
        "sk_test_" + noise(24),
        "hf_" + "loadBertV2ForSeq2SeqLMHeadModelConfig",
        f"img/ico-{noise(32, 0, HEX)}.png",
        aws_key_id() + "Q7",
        f"https://b.s3.amazonaws.com/a?X-Amz-Credential={aws_key_id()}%2F20270104%2Fus-east-1%2Fs3",
        f"https://b.s3.amazonaws.com/a?v=1&amp;X-Amz-Credential={aws_key_id()}/20270104/us-east-1/s3",
        f"https://b.s3.amazonaws.com/a?AWSAccessKeyId={aws_key_id()}&Expires=1",
        f"next=https%3A%2F%2Fb.io%2Fa%3FX-Amz-Credential%3D{aws_key_id()}%252F2027",
    ],
    ids=range(16),
)
def test_samples_and_public_ids_do_not_block(text):
    assert not certain_kinds(text)


@pytest.mark.parametrize(
    "name",
    [
        "hf_" + "requiredCharacteristicTypesForDisplay",
        "npm_" + "packageConfigDefaultRegistryOverride",
        "ASIA" + "PACIFICREGIONALS",
    ],
)
def test_a_long_name_with_a_vendors_prefix_is_left_alone(name):
    assert mask(f"return {name};") == f"return {name};"


@given(
    st.sampled_from(["EXAMPLE", "xxxxxxxx", "A" * 16, "placeholder", "_your_key", "12345678"]),
    st.integers(0, 999),
)
def test_filler_beside_a_real_token_does_not_hide_it(filler, seed):
    for token in (github_token(seed), "sk-proj-" + noise(80, seed), "glpat-" + noise(20, seed)):
        for layout in ("{}{}", "{1} {0}", "{} # {}"):
            assert certain_kinds(layout.format(token, filler))


@pytest.mark.parametrize("shape", [aws_key_id(), "AIza" + noise(35), "EAAC" + noise(100)], ids=range(3))
@pytest.mark.parametrize("wrapping", ["none", "lines", "json", "small"])
def test_a_format_that_turns_up_in_an_image_does_not_block(shape, wrapping):
    pixels = base64.b64encode(random.Random(1).randbytes(900)).decode()
    data = f"{pixels[:380]}/{shape}+{pixels[380:]}"
    written = {
        "none": data,
        "lines": "\n".join(re.findall(".{1,76}", data)),
        "json": data.replace("/", "\\/"),
        "small": f"iVBORw0KGgo/{shape}+AAAA",
    }
    assert not certain_kinds(f'<img src="data:image/png;base64,{written[wrapping]}">')


@pytest.mark.parametrize(
    "layout",
    [
        "https://maps.acme.io/api/v1/tiles/{}/north/america/cities/large",
        noise(150, 1) + " {} " + noise(150, 2),
        noise(150, 1) + "\n{}\n" + noise(150, 2),
        "{}/" + noise(40, 3),
    ],
    ids=range(4),
)
def test_a_token_beside_paths_or_data_still_blocks(layout):
    assert certain_kinds(layout.format(aws_key_id())) == ["aws-access-key"]


@pytest.mark.parametrize(
    "layout", ["{},{}", "bob,{},{},https://aws.acme.io\r\n", "{}\n{}", "{1}\t{0}", "{}:{}"]
)
def test_the_secret_beside_a_key_id_is_masked(layout):
    secret = noise(40, 5, string.ascii_letters + string.digits + "+/")
    assert is_hidden(secret, mask(layout.format(aws_key_id(), secret)))


def test_a_token_that_is_glued_to_a_word():
    assert certain_kinds("fix" + github_token()) == ["github-token"]
    assert not find_secrets(f"task-{noise(40)}")
