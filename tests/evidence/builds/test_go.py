"""With a stand-in for `go` that notes what it saw, since the real one compiles for many seconds."""

import os
from pathlib import Path

import pytest

from support.sandbox import output_of

FAKE_GO = """#!/bin/sh
[ "$1" = list ] && shift 4 && echo "$@" && exit
{ cat imports_test.go; find .. -name .git -prune -o -type f -print | sort; } >> "$GOCACHE/seen"
"""
SOURCE = """package a

import "os"
import (
\tx "example.com/b" // why
\t"a/internal/c"
\t"-flag"
\t"std"
)
"""
SEEN = "cat ~/.cache/go-build/*"


@pytest.fixture
def module(repo, sandbox, tmp_path, monkeypatch):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/go").write_text(FAKE_GO)
    (tmp_path / "tools/go").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'tools'}{os.pathsep}{os.environ['PATH']}")
    repo.land({"go.mod": "module a\n", "a.go": SOURCE, "node_modules/.bin/go": "#!/bin/sh\n"})
    return repo


@pytest.mark.parametrize("stacks_layers", [True, False], ids=["overlay", "copy"])
def test_the_cache_is_built_once_from_the_module_files_alone(module, stacks_layers):
    seen = output_of(module, f"{SEEN}; echo spoilt > ~/.cache/go-build/seen", stacks_layers=stacks_layers)
    listed = "../go.mod ../judge_imports/imports_test.go ../judge_imports/wanted"
    assert seen.split() == f"package imports example.com/b fmt os testing {listed}".split()
    assert output_of(module, SEEN, stacks_layers=stacks_layers) == seen
    module.commit({"go.sum": "\n"})
    assert "../go.sum" in output_of(module, SEEN, stacks_layers=stacks_layers)


def test_only_the_tests_get_the_users_own_cache(module):
    cache = Path.home() / ".cache/go-build"
    cache.mkdir(parents=True)
    (cache / "README").write_text("excluded code")
    assert "excluded code" not in output_of(module, SEEN)
    assert "excluded code" in output_of(module, SEEN, with_build_caches=True)
