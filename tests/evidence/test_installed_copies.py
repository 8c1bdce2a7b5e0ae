"""Each side runs its own code although a copy of the project is installed, or the change is not run."""

import json
import sys
import venv

import pytest

from judge_hook.evidence.installed_copies import installed_copies
from judge_hook.git.repository import GitTree, Repository
from support.projects import CHECKS_MEAN, UNITTEST, judged, settings, suite
from support.samples import BAD, GOOD

pytestmark = pytest.mark.usefixtures("sandbox")
MANIFEST = '[project]\nname = "My.Stats"\n'


def project(repo, source, folder="", origin=None, installed="stats/__init__.py", command=UNITTEST, more=""):
    """Land a project, and install a copy of its one module as pip does."""
    module = installed.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    tests = suite(CHECKS_MEAN, imports=f"from {module} import mean")
    files = {
        source: GOOD,
        f"{folder}pyproject.toml": MANIFEST,
        "test_stats.py": tests,
        ".gitignore": ".venv\n",
    }
    repo.land(files | settings(command, more=more))
    venv.create(repo.path / ".venv", symlinks=True)
    copy = {installed: GOOD, "my_stats-1.dist-info/RECORD": f"{installed},,\n../../../bin/tool.py,,\n"}
    if origin:
        copy["my_stats-1.dist-info/direct_url.json"] = json.dumps(origin)
    packages = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
    repo.write({f"{packages}/{path}": text for path, text in copy.items()})


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("lib/stats/__init__.py", {}),
        ("packages/one/src/stats/__init__.py", {"folder": "packages/one/"}),
        ("python/stats.py", {"installed": "stats.py"}),
        ("lib/acme/stats/__init__.py", {"installed": "acme/stats/__init__.py"}),
        ("src/stats/__init__.py", {"more": 'env = { PYTHONPATH = "helpers" }'}),
    ],
)
def test_a_bug_shows_although_a_good_copy_is_installed(repo, source, options):
    project(repo, source, **options)
    repo.commit({source: BAD})
    assert judged(repo).reasons == ["test-failure"]


def test_a_project_whose_name_is_computed_is_known_by_where_it_was_installed_from(repo):
    project(repo, "lib/stats/__init__.py", origin={"url": repo.path.as_uri(), "dir_info": {}})
    repo.land({"pyproject.toml": None, "setup.py": "setup(name=NAME)\n"})
    repo.commit({"lib/stats/__init__.py": BAD})
    assert judged(repo).reasons == ["test-failure"]


def test_the_copy_does_not_stand_in_for_a_package_that_the_change_removes(repo):
    project(repo, "lib/stats/__init__.py")
    repo.commit({"lib/stats/__init__.py": None})
    assert "test-failure" in judged(repo).reasons


def test_a_command_that_ignores_the_path_does_not_pass_on_the_copy(repo):
    project(repo, "lib/stats/__init__.py", command=f"PYTHONPATH= {UNITTEST}")
    repo.commit({"lib/stats/__init__.py": BAD})
    assert judged(repo).execution.tests.status != "passed"


def test_a_package_that_is_installed_under_another_name_is_not_run(repo):
    project(repo, "one/code/__init__.py", folder="one/")
    repo.commit({"one/code/__init__.py": BAD})
    execution = judged(repo).execution
    assert (execution.not_run, execution.fix) == ("installed_copy", "pip install --editable ./one")
    repo.commit({"tool.py": GOOD})
    assert judged(repo).execution.tests.status == "passed"


def test_an_editable_install_is_left_alone(repo):
    project(repo, "code/__init__.py", origin={"url": repo.path.as_uri(), "dir_info": {"editable": True}})
    repo.commit({"code/more.py": GOOD})
    assert judged(repo).execution.tests.status == "passed"


@pytest.mark.parametrize(
    ("manifest", "is_own"),
    [
        ({"pyproject.toml": '[tool.poetry]\nname = "my-stats"\n'}, True),
        ({"setup.cfg": "[metadata]\nname = my-stats\n"}, True),
        ({"setup.py": 'setup(name="my-stats")\n'}, True),
        ({"pyproject.toml": '[[tool.uv.index]]\nname = "my-stats"\n'}, False),
        ({"tests/fixtures/one/pyproject.toml": MANIFEST}, False),
    ],
)
def test_only_the_projects_own_name_makes_a_package_its_copy(repo, manifest, is_own):
    project(repo, "lib/stats/__init__.py")
    repo.commit({"pyproject.toml": None} | manifest)
    copies = installed_copies(repo.path, [repo.path / ".venv"], [GitTree(Repository(repo.path), "HEAD")])
    assert [copy.sources for copy in copies] == ([["lib"]] if is_own else [])
