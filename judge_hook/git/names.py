"""Classify files by their names. A name alone never causes a file to be skipped."""

import re
from enum import IntEnum
from posixpath import basename, splitext

from judge_hook.core.change import FileChange

LOCK_FILES = frozenset(
    """.terraform.lock.hcl Cargo.lock Gemfile.lock Package.resolved Pipfile.lock Podfile.lock bun.lock
    composer.lock deno.lock flake.lock go.sum go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json
    package-lock.json packages.lock.json pdm.lock pixi.lock pnpm-lock.yaml poetry.lock pubspec.lock
    pylock.toml uv.lock yarn.lock""".split()
)
MINIFIED_ENDINGS = (".min.js", ".min.css")
SOURCE_MAP_ENDINGS = (".js.map", ".css.map")
PROTOBUF_ENDINGS = tuple("_pb2.py _pb2.pyi _pb2_grpc.py _pb2_grpc.pyi .pb.go .pb.cc .pb.h".split())
GENERATED_ENDINGS = (*MINIFIED_ENDINGS, *SOURCE_MAP_ENDINGS, *PROTOBUF_ENDINGS)

_OTHER_LOCK_FILES = ("verification-metadata.xml", "gems.locked", "bun.lockb")
_OUTPUT_FOLDERS = frozenset("dist build out generated vendor vendored third_party node_modules .yarn".split())
_CONFIG_SUFFIXES = frozenset("json jsonc toml yaml yml ini cfg conf xml properties env".split())
_INERT_SUFFIXES = frozenset(
    """adoc ambr arff asc bak csv dat data disabled example geojson golden gpx jsonl kml lock log map
    markdown md ndjson obj off old orig po pot psv rst sample snap svg tab topojson tsv txt xlf""".split()
)
# Places where a file is run because of where it lies or what it is called.
_RUN_BY_PLACE = (
    r"^\.(?:github/(?:workflows|actions)|husky|githooks|circleci|buildkite|devcontainer)/"
    r"|(?:^|/)(?:\.gitlab-ci\.yml|\.travis\.yml|\.pre-commit-config\.yaml|azure-pipelines\.yml|action\.ya?ml"
    r"|Jenkinsfile|(?:GNU)?[Mm]akefile|CMakeLists\.txt|Dockerfile|(?:docker-)?compose\.ya?ml|\.envrc"
    r"|package\.json|requirements[\w.-]*\.txt|(?:conftest|setup|sitecustomize)\.py|build\.rs)$"
)


class Rank(IntEnum):
    """The order in which files are read when not all of them fit."""

    CODE = 0
    CONFIG = 1
    BUILT_OR_VENDORED = 2
    TEXT = 3
    DELETED = 4


def suffix_of(path: str) -> str:
    """Return a file's last suffix, in lower case and without the dot."""
    return splitext(path)[1][1:].lower()


def is_named_as_lock_file(path: str) -> bool:
    """Say whether a file has the name of a package manager's lock file."""
    return basename(path) in LOCK_FILES


def is_checked_lock_file(path: str) -> bool:
    """Say whether the `lock-file` rule checks a file. Some pin packages, though judges read them too."""
    return is_named_as_lock_file(path) or basename(path) in _OTHER_LOCK_FILES


def is_named_as_built(path: str) -> bool:
    """Say whether a file's name or folder suggests that a tool or another project wrote it."""
    *folders, name = path.lower().split("/")
    if name.endswith(GENERATED_ENDINGS) or not _OUTPUT_FOLDERS.isdisjoint(folders):
        return True
    words = name.replace("-", ".").split(".")
    return "bundle" in words or "min" in words[1:] or "chunk" in words[1:]


def is_inert(path: str) -> bool:
    """Say whether a file is named as prose, data or a spare copy, which nothing runs."""
    return suffix_of(path) in _INERT_SUFFIXES and not is_run_by_place(path)


def is_run_by_place(path: str) -> bool:
    """Say whether CI, a hook or a build runs a file because of its path, as with a Makefile."""
    is_spare = suffix_of(path) in _INERT_SUFFIXES - {"txt"}
    return not is_spare and bool(re.search(_RUN_BY_PLACE, path))


def reading_rank(file: FileChange) -> Rank:
    """Return a file's priority for when not all files fit. An unknown suffix counts as code."""
    if file.status == "deleted":
        return Rank.DELETED
    if is_inert(file.path) or is_named_as_lock_file(file.path):
        return Rank.TEXT
    if is_named_as_built(file.path):
        return Rank.BUILT_OR_VENDORED
    if suffix_of(file.path) in _CONFIG_SUFFIXES and not is_run_by_place(file.path):
        return Rank.CONFIG
    return Rank.CODE
