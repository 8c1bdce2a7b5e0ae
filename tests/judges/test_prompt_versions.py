"""Logs and baselines compare runs by version, so a text must not change under an old one."""

import hashlib
import tomllib

import pytest

from support.repo import PROJECT

PROMPTS = PROJECT / "prompts"
# Add a row for a new version. Never edit the row of a released one.
HASHES = {
    ("prompts", "1"): "44cc372659907372",
    ("kls", "1"): "68d3dd3f672bb275",
    ("hybrid", "1"): "c2aadb02dd779e68",
    ("prompts", "2"): "a42f9ac80779a1a0",
    ("kls", "2"): "88c2a03c4275dcfe",
    ("prompts", "3"): "e8c8bb2dd38e6b77",
}


@pytest.mark.parametrize("path", [PROMPTS / "prompts.toml", *sorted(PROMPTS.glob("rubrics/*.toml"))])
def test_a_changed_text_has_a_new_version(path):
    texts = [path, *sorted(path.parent.glob("*.md"))]
    content = "\0".join(text.read_text("utf-8") for text in texts)
    version = tomllib.loads(path.read_text("utf-8"))["version"]
    found = hashlib.sha256(content.encode()).hexdigest()[:16]
    assert HASHES.get((path.stem, version)) == found, f"raise the version in {path.name}, and add its hash"
