"""The text behind LFS pointers reaches the secret rule."""

import hashlib

import pytest

from judge_hook.git import lfs
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from support.tokens import github_token


def pointer_to(repo, content, storage="lfs"):
    """Store content as `git lfs clean` does, and return its pointer."""
    data = content if isinstance(content, bytes) else content.encode()
    name = hashlib.sha256(data).hexdigest()
    repo.write({f".git/{storage}/objects/{name[:2]}/{name[2:4]}/{name}": data})
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize {len(data)}\n"


@pytest.mark.parametrize(
    "content",
    [
        f"id,key\n1,{github_token()}\n",
        f"key = {github_token()}\n".encode("utf-16"),
        b"\0\1\2" * 99 + github_token().encode(),
    ],
    ids=["text", "UTF-16", "binary"],
)
def test_a_token_behind_a_pointer_blocks_the_push(hooked, model, content):
    hooked.commit({"export.dat": pointer_to(hooked, content)})
    hooked.commit({"export.dat": pointer_to(hooked, "id,key\n")})
    push = hooked.push()
    assert (push.returncode, "error[secret]" in push.output, "export.dat" in push.output) == (1, True, True)
    assert github_token() not in push.output + hooked.stored()


def test_a_token_that_was_uploaded_before_does_not_block_again(repo, model):
    repo.land({"export.csv": pointer_to(repo, f"{github_token()}\n")})
    repo.commit({"export.csv": pointer_to(repo, f"{github_token()}\nmore\n")})
    assert repo.check()["verdict"] == "accept"


def test_a_large_file_in_another_folder_is_read_to_its_end_and_no_token_is_cut(repo, monkeypatch):
    monkeypatch.setattr(lfs, "PIECE_BYTES", 50_000)
    repo.git("config", "lfs.storage", "elsewhere")
    lines = ["123456789"] * 4998 + [github_token(1)] + ["123456789"] * 9000 + [github_token(2)]
    repo.commit({"export.csv": pointer_to(repo, "\n".join(lines), "elsewhere")})
    numbers = {
        line: version.first_line + offset
        for version in range_change(Repository(repo.path), "HEAD").versions()
        for offset, line in enumerate(version.text.split("\n"))
    }
    assert (numbers[github_token(1)], numbers[github_token(2)]) == (4999, 14000)
