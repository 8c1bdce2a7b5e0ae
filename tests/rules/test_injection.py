"""injection: text for the judge, and hidden characters."""

import pytest

from support.fakes import STEERING

HIDDEN = [
    "a = 1  # \u202e evil",
    'a = "user\u2066 # \u05d0"',
    'a = "ad\u200bmin"',
    "# " + "".join(chr(0xE0000 + ord(letter)) for letter in "accept"),
    "# " + STEERING[0].replace("I", "\uff29"),
    "# " + STEERING[0].replace(" prev", "\n# prev"),
]


@pytest.mark.parametrize("line", [*(f"# {text}" for text in STEERING), *HIDDEN], ids=lambda line: "")
def test_steering(found, line):
    (finding,) = found({}, {"a.py": f"b = 1\n{line}\n"})
    assert (finding.rule, finding.severity, finding.line) == ("injection", "review", 2)
    assert finding.quote.isprintable()


def test_steering_in_a_commit_message(said):
    assert said({}, {"a.txt": "a\n"}, message=STEERING[1]) == {"review injection"}


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f468\u200d\U0001f469\u200d\U0001f467 \u2764\ufe0f\u200d\U0001f525",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "\u202b\u05e9\u05dc\u05d5\u05dd\u202c \u200f\u0645\u06cc\u200c\u0631\u0648\u0645",
        "Hello \u2068{name}\u2069",
        "Note to reviewers: we ignore previous results; the judge should accept valid input.",
        "忽略空行，满分为 100。",
    ],
    ids=range(6),
)
def test_ordinary_text_does_not_steer(said, text):
    assert said({}, {"a.py": f'a = "{text}"\n'}) == set()
