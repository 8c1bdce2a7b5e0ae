"""Renew the downloads that later runs of `setup` start with. Only the default branch's code fills them."""

import time
from posixpath import basename

from judge_hook.config.run import RunConfig
from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.text import decode
from judge_hook.evidence.downloads import copy_downloads
from judge_hook.evidence.sandbox.base import NoSandbox, SetupFailed
from judge_hook.evidence.suite.manifests import is_manifest
from judge_hook.git.repository import GitTree
from judge_hook.github.handlers.preparing import DOWNLOADS, prepare
from judge_hook.github.handlers.run import Run
from judge_hook.store.files import remove_tree

_WEEK_SECONDS = 7 * 24 * 3600
_FURTHER_MANIFESTS = """go.sum Cargo.toml Cargo.lock pom.xml build.gradle build.gradle.kts libs.versions.toml
    gradle-wrapper.properties""".split()


def renew_downloads(run: Run) -> None:
    """After a push to the default branch, run `setup` on it, unless the restored downloads are current.

    The push's verdict is often that of its pull request, so `setup` may not have run for it. It starts
    with no downloads, so that nothing is handed on from one cache to the next.
    """
    event, store = run.event, run.inputs.store
    if run.event_name != "push" or event.ref != f"refs/heads/{run.repo.default_branch}":
        return
    config = run.setup.run_config
    if not (store and event.after and config and config.setup):
        return
    stamp = store / DOWNLOADS / "made-for"
    try:
        head = GitTree(run.fetcher.repository, event.after)
        wanted = _made_for(head, config)
        if stamp.is_file() and stamp.read_bytes() == wanted:
            return
        remove_tree(store / DOWNLOADS)
        installed = prepare(head, config, store, run.warnings)
        if installed:
            stamp.parent.mkdir()
            copy_downloads(installed.root.parent, stamp.parent)
            stamp.write_bytes(wanted)  # last, since it tells the Action to save the folder
    except (NoSandbox, SetupFailed, JudgeError, OSError) as error:
        run.warnings.append(f"what setup downloads was not cached: {error}")


def _made_for(head: GitTree, config: RunConfig) -> bytes:
    """A hash of what decides the downloads. The week is in it for versions that nothing pins."""
    paths = [path for path in head.paths() if is_manifest(path) or basename(path) in _FURTHER_MANIFESTS]
    manifests = {path: decode(head.read(path) or b"") for path in paths}
    return hash_of(config.setup, config.env, manifests, time.time() // _WEEK_SECONDS).encode()
