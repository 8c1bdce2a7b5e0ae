"""Find tokens of a known format, and decide whether each is a real one."""

import re
from collections.abc import Iterator

from judge_hook.secrets.randomness import SAMPLE, looks_random, randomness
from judge_hook.secrets.records import KEY_MATERIAL, Secret
from judge_hook.secrets.samples import is_sample
from judge_hook.secrets.shapes import Shape, shapes_for

_SURELY_WORDS = 1.1  # no random token comes near
_PROBABLY_WORDS = 0.15
_LONG_ENOUGH_TO_TELL = 32
_REST_OF_WORD = r"[A-Za-z0-9]{0,1000}+"
# Base64, also where it is percent-encoded, escaped, or wrapped into lines or strings.
_ENCODED = r"""(?:[\w+/%\\-]++|["',]{0,3}+\r?\n[ \t]{0,16}+["']?)++"""
_NEARBY = 150
_HASHED_ASSET = r"[a-z]{2,3}-[0-9a-f]{32}\.(?:png|svg|jpg|gif|css)"
_PRESIGNED = r"(?i)(?:X-(?:Amz|Goog|Oss|Tos)-Credential|(?:AWS|OSS)AccessKeyId|q-ak)(?:=|%3D)$"


def find_tokens(text: str, lowered: str, long_words: str) -> Iterator[Secret]:
    """Every match of a known format, in the order of the formats. Matches may overlap."""
    if not long_words:
        return
    for shape in shapes_for(lowered, long_words):
        if shape.is_one_word and not re.search(shape.pattern, long_words):
            continue
        for match in re.finditer(shape.pattern, text):
            if secret := _judged(shape, match):
                yield secret


def _judged(shape: Shape, match: re.Match[str]) -> Secret | None:
    text, groups = match.string, match.groupdict()
    start, end = match.span("value" if "value" in groups else 0)
    value = text[start:end]
    body = value[len(shape.prefix) : shape.shortest]
    wordiness = _wordiness(body)
    if wordiness > _SURELY_WORDS:
        return None
    rest = re.compile(_REST_OF_WORD).match(text, end)
    masked_end = rest.end() if rest else end
    if _is_inside_encoded_data(text, start, end):
        return Secret(KEY_MATERIAL, start, end, value)
    is_too_long = masked_end > end and ("exact" in groups or "value" in groups)
    is_public = re.search(_PRESIGNED, text[max(start - 30, 0) : start])
    is_hashed_asset = re.fullmatch(_HASHED_ASSET, text[start : end + 4])
    is_harmless = is_too_long or is_public or is_hashed_asset or is_sample(value, shape.shortest)
    may_be_a_name = len(body) >= _LONG_ENOUGH_TO_TELL and wordiness > _PROBABLY_WORDS
    certain = shape.certain and not is_harmless and not may_be_a_name
    return Secret(shape.kind, start, masked_end, value, certain)


def _wordiness(body: str) -> float:
    """How much a token's body reads like words and not random text, in bits per character.

    It is high for a false match such as `hf_` and a long name in camel case.
    """
    if re.fullmatch("[0-9a-fA-F-]*", body):
        return 0
    return -randomness(body) / min(len(body), SAMPLE)


def _is_inside_encoded_data(text: str, start: int, end: int) -> bool:
    """Whether the match is a chance run of characters in base64, such as an inlined image."""
    before, after = text[max(start - _NEARBY, 0) : start], text[end : end + _NEARBY]
    if not re.search("[A-Za-z0-9+/_-]", before[-1:] + after[:1]):
        return False
    following = re.match(_ENCODED, after)
    preceding = re.search(f"(?:^|(?<=[^\\w+/%\\\\-])){_ENCODED}\\Z", before)
    around = "".join(found[0] for found in (preceding, following) if found)
    # The two alphabets of base64 do not mix, and neither has a dot.
    value = text[start:end]
    if re.search(r"[^\w+/-]", value) or (re.search("[_-]", value) and re.search("[+/]", around)):
        return False
    is_data_url = preceding and before[: preceding.start()].endswith("base64,")
    return bool(is_data_url) or _is_long_and_random(re.sub(r"[\W_]", "", around))


def _is_long_and_random(characters: str) -> bool:
    has_both_cases = not characters.islower() and not characters.isupper()
    return len(characters) >= 100 and has_both_cases and looks_random(characters)
