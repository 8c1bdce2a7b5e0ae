"""What `setup` downloads is restored for any run, and saved only from the default branch."""

import shutil
import sys

import pytest

from support.projects import settings
from support.samples import GOOD

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the Action runs code only on Linux"),
    pytest.mark.usefixtures("sandbox"),
]
# It installs what the cache holds, and then downloads each of the project's text files.
SETUP = "mkdir -p ~/.cache/pip node_modules; cp ~/.cache/pip/* node_modules; cp *.txt ~/.cache/pip"
HAS_THE_CACHE = "test -f node_modules/requirements.txt"


def with_setup(site, command=SETUP):
    site.repo.land({"requirements.txt": "one\n"} | settings(HAS_THE_CACHE, more=f"setup = '''{command}'''"))


def downloads(run):
    return run.work.parent / "store/downloads"


def cached(run):
    return sorted(path.name for path in downloads(run).glob("home/**/*") if not path.is_dir())


def restoring(run):
    """Options for a run that starts with what an earlier one has saved."""
    return {"prepare": lambda clone: shutil.copytree(downloads(run), clone.path.parent / "store/downloads")}


def push(site, files, **options):
    event = site.push_event(files)
    return site.run("push", event, **options)


def test_a_pull_request_starts_with_the_default_branchs_downloads_and_adds_none(site):
    with_setup(site)
    saved = push(site, {"stats.py": GOOD})
    assert (saved.outputs["new-downloads"], cached(saved)) == ("true", ["requirements.txt"])
    number = site.open_pull({"own.txt": "", "more.py": GOOD})
    judged = site.judge(number, **restoring(saved))
    assert judged.log[-1]["execution"]["tests"]["status"] == "passed"
    for run in (judged, site.say(number, "reviewer", "/judge run", **restoring(saved))):
        assert (run.outputs["new-downloads"], cached(run)) == ("false", ["requirements.txt"])


def test_another_branch_saves_nothing(site):
    with_setup(site)
    _, run = site.push({"stats.py": GOOD}, branch="topic")
    assert (run.outputs["new-downloads"], cached(run)) == ("false", [])


def test_the_downloads_are_renewed_from_nothing_once_a_manifest_changes(site):
    with_setup(site)
    saved = push(site, {"old.txt": ""})
    assert push(site, {"old.txt": None}, **restoring(saved)).outputs["new-downloads"] == "false"
    renewed = push(site, {"requirements.txt": "two\n"}, **restoring(saved))
    assert (renewed.outputs["new-downloads"], cached(renewed)) == ("true", ["requirements.txt"])


def test_a_cache_that_breaks_setup_is_dropped(site):
    with_setup(site, f"test ! -e ~/.cache/pip || exit 1; {SETUP}")
    saved = push(site, {"stats.py": GOOD})
    run = site.judge(site.open_pull({"more.py": GOOD}), **restoring(saved))
    assert run.log[-1]["execution"]["not_run"] is None


def test_a_failed_setup_saves_nothing_and_fails_no_push(site):
    with_setup(site, f"{SETUP}; exit 7")
    run = push(site, {"stats.py": GOOD})
    assert (run.code, run.outputs["new-downloads"]) == (0, "false")
    assert "was not cached: setup exited with 7" in run.output


def test_no_link_and_nothing_built_from_the_project_is_saved(site, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/key").touch()
    maven = "~/.m2/repository"
    command = f"""{SETUP}
    ln -s {tmp_path}/private ~/.cache/pip/folder; ln -s {tmp_path}/private/key ~/.cache/pip/file
    ln -s {tmp_path}/private ~/.cache/uv
    mkdir -p {maven}/own/1 {maven}/other/1 {maven}/other/2-SNAPSHOT; cd {maven}
    touch own/maven-metadata-local.xml own/1/own.jar other/1/other.jar other/2-SNAPSHOT/moving.jar"""
    with_setup(site, command)
    assert cached(push(site, {"stats.py": GOOD})) == ["other.jar", "requirements.txt"]
