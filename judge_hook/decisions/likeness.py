"""Tell whether two sentences about the same lines describe the same defect."""

import re

_STEM_CHARS = 5
_MIN_SHARED = 2
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = rf"[{_UNSPACED}]+|[^\W\d_{_UNSPACED}]+"
_CAMEL_HUMP = r"(?<=[a-z])(?=[A-Z])"
# Words that any report of a defect may hold.
_COMMON = frozenset(
    """a an the this that these those it its is are was be been being has have had do does did not no
    and or but so if when then than as at by for from in into of on to with without which while since
    because instead also any all each only just now still again can could will would should may must
    there here s t code line function method call calls called caller callers return returns returned
    raise raises raised throw throws error exception fail fails failure cause causes give gives result
    results input inputs value values case wrong incorrect incorrectly bug defect use uses used e g""".split()
)


def is_same_complaint(one: str, other: str, code: str = "") -> bool:
    """Whether two descriptions are of the same defect, going by the significant words that they share.

    They must share half of the shorter one's, and a quarter of the longer one's. Words that occur in `code`
    are ignored, since every defect in those lines may name them.
    """
    if one.casefold().split() == other.casefold().split():
        return bool(one.strip())
    in_code = _stems(code)
    shorter, longer = sorted([_stems(one) - in_code, _stems(other) - in_code], key=len)
    shared = len(shorter & longer)
    return shared >= _MIN_SHARED and 2 * shared >= len(shorter) and 4 * shared >= len(longer)


def _stems(text: str) -> set[str]:
    """The stems of a text's words, without the common ones.

    Chinese, Japanese and Korean text is cut into pairs of characters.
    """
    stems = set()
    for word in re.findall(_WORD, re.sub(_CAMEL_HUMP, " ", text).casefold()):
        if word[0] >= "\u3040":
            stems |= {word[at : at + 2] for at in range(len(word) - 1)}
        elif word not in _COMMON:
            stems.add(_stem(word))
    return stems


def _stem(word: str) -> str:
    """Reduce a word to a crude stem, so that "divides", "dividing" and "division" match."""
    bare = re.sub(r"(?<=\w{3})(?:sion|tion|ing|ed|es|s|e)$", "", word)
    undoubled = re.sub(r"(\w)\1$", r"\1", bare)
    return re.sub(r"(?<=\w{4})[dt]$", "", undoubled)[:_STEM_CHARS]
