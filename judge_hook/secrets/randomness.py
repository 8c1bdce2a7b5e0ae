"""Tell generated text, such as a token, from text that a person wrote, such as a name or a path.

The text is priced in bits twice: as words, numbers and punctuation, and as characters drawn at random.
The cheaper account is the likelier one.
"""

import math
import re
from functools import lru_cache
from itertools import pairwise

SAMPLE = 64  # characters; more do not change the answer
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|."
# The letters that commonly follow each letter. These make up 96% of the pairs in programs' names.
_FOLLOWERS = dict(
    entry.split(":")
    for entry in """
    a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklorstuy d:abdeilorsuy e:abcdefglmnopqrstvwxy f:aefiloru
    g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:eos k:eis l:abdeilostuvy m:abeilmopsuy
    n:acdefgiklnostuv o:abcdfgiklmnoprstuvw p:adehiloprstuw q:u r:acdegiklmnorstuvy s:acehiklopstuwy
    t:acehiloprstuy u:abcdegilmnprst v:aeio w:adehinor x:ceipt y:nps z:e
    """.split()
)
_SHORT_WORDS = frozenset("as at by db do id if in io ip is my no of on or os to ui up v".split())
# These stand in names near credentials, and their letters would pass for random ones.
_ABBREVIATIONS = frozenset("csrf hmac jwe jwk jwks jws jwt ldap pbkdf pkce pkcs totp xsrf".split())
_WORD_BITS = 6.0  # its first letter, and its end
_COMMON_PAIR_BITS = 3.0
_RARE_PAIR_BITS = 9.0
_RARE_INITIALS = "jkqxyz"
_ODDITY_BITS = 3.5
_UNPAIRED_BITS = 4.0
_NUMBER_BITS = 4.0
_DIGIT_BITS = math.log2(10)
_SYMBOL_BITS = dict.fromkeys("_.-/ ", 1.5) | dict.fromkeys("()[]{}<>:;,='\"$", 5.5)
_RARE_SYMBOL_BITS = 10.0


@lru_cache(maxsize=4096)
def randomness(text: str) -> float:
    """The evidence, in bits, that the text was generated. It is negative for text that reads as words."""
    sample = text[:SAMPLE]
    return _bits_as_written(sample) - len(sample) * math.log2(_alphabet_size(sample))


def looks_random(text: str, evidence: float = 0) -> bool:
    """Whether the text was probably generated. Ask for more `evidence` where a secret is unlikely."""
    sample = text[:SAMPLE]
    is_varied = len(set(sample)) >= 5
    return is_varied and sample.isascii() and randomness(sample) > evidence


def _bits_as_written(text: str) -> float:
    unpaired = sum(text.count(opening) != text.count(closing) for opening, closing in ("()", "[]", "{}"))
    bits = _UNPAIRED_BITS * unpaired
    has_small_letters = not text.isupper()
    previous = " "
    for piece in re.findall(_PIECE, text):
        if piece.isdigit():
            bits += _NUMBER_BITS + _DIGIT_BITS * len(piece)
        elif piece.isalpha() and piece.isascii():
            bits += _word_bits(piece, previous, has_small_letters)
        else:
            bits += _SYMBOL_BITS.get(piece, _RARE_SYMBOL_BITS)
        previous = piece
    return bits


def _word_bits(word: str, previous: str, has_small_letters: bool) -> float:
    if word in _ABBREVIATIONS:
        return _WORD_BITS + _COMMON_PAIR_BITS * (len(word) - 1)
    bits = _WORD_BITS
    for letter, following in pairwise(word.lower()):
        bits += _COMMON_PAIR_BITS if following in _FOLLOWERS[letter] else _RARE_PAIR_BITS
    oddities = [
        word[0].lower() in _RARE_INITIALS,
        len(word) <= 2 and word.lower() not in _SHORT_WORDS,
        word.isupper() and has_small_letters,
        # In a name, a word that touches the one before it has a capital and then small letters.
        previous.isalnum() and not (word.istitle() and len(word) > 1),
    ]
    return bits + _ODDITY_BITS * sum(oddities)


def _alphabet_size(text: str) -> int:
    """The size of the smallest usual alphabet that the text could have been drawn from."""
    if re.fullmatch("[0-9a-f-]+|[0-9A-F-]+", text):
        return 10 if text.isdigit() else 17
    classes = {"[a-z]": 26, "[A-Z]": 26, "[0-9]": 10, "[_+/=.-]": 4, r"[^\w+/=.-]": 20}
    return max(2, sum(size for pattern, size in classes.items() if re.search(pattern, text)))
