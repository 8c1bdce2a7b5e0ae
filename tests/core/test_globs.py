"""Patterns that cannot be read, and patterns that are slow to match."""

import pytest

from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher, lenient_matcher

BAD_PATTERNS = ["app/[user-id]/", "[z-a]", "a\\"]


@pytest.mark.parametrize("pattern", BAD_PATTERNS)
def test_a_bad_pattern_in_the_settings_is_an_error(pattern):
    with pytest.raises(JudgeError, match="bad path pattern"):
        glob_matcher([pattern])


def test_an_escaped_bracket_is_part_of_a_name():
    assert glob_matcher([r"app/\[user-id]/"])("app/[user-id]/page.tsx")


def test_the_other_lines_of_gits_own_files_still_count():
    matches = lenient_matcher(["*.log", *BAD_PATTERNS, "!kept.log"])
    assert [matches(path) for path in ("a.log", "kept.log", "a")] == [True, False, False]


def test_a_row_of_stars_is_matched_like_two():
    matches = glob_matcher([f"src/{'*' * 500}.py"])
    assert (matches("src/invoice.py"), matches("src/invoices_and_receipts.txt")) == (True, False)


@pytest.mark.parametrize("name", [".gitattributes", ".gitignore"])
def test_a_bad_line_in_gits_own_files_stops_no_check(repo, model, name):
    repo.land({name: "app/[user-id]/* linguist-generated\n"})
    repo.commit({"stats.py": "from . import built\n", "NOTES.md": "See [it](built.md).\n"})
    assert "rule_error" not in repo.check()["reasons"]
