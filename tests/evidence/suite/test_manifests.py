"""What manifests ask for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.evidence.suite.manifests import Want, is_manifest, wants_in

FILES = {
    "requirements/dev.txt": "# tools\r\n-e .\r\nMy_Lib>=2 \\\r\n    --hash=sha256:0\r\n",
    "pyproject.toml": '[build-system]\nrequires = ["a"]\n[project.optional-dependencies]\nx = ["my-lib>=2"]',
    "a/pyproject.toml": '[tool.poetry.group.dev.dependencies]\npython = "^3"\nmy-lib = { version = "^2.0" }',
    "Pipfile": '[packages]\nmy-lib = ">=2"',
    "setup.py": "setup(name='own', python_requires='>=3.9', install_requires=['my-lib>=2'])",
    "setup.cfg": "[options]\ninstall_requires =\n    my-lib >= 2\n",
    "package.json": '{"devDependencies": {"my-lib": "~2.1.0"}}',
}


@pytest.mark.parametrize("path", FILES)
def test_each_kind_of_manifest_is_read(path):
    [want] = wants_in(path, FILES[path])
    assert is_manifest(path)
    assert (want.name, want.allows("2.1.5"), want.allows("1.9")) == ("my-lib", True, False)


@pytest.mark.parametrize(
    ("wanted", "installed", "allowed"),
    [
        ("^1.2.3", "1.9.0", True),
        ("^1.2.3", "2.0.0", False),
        ("^0.2.3", "0.3.0", False),
        ("~1.2.3", "1.3.0", False),
        ("1.2.3", "1.2.4", False),
        ("*", "7", True),
        ("github:some/fork", "1.0.0", None),
    ],
)
def test_ranges(wanted, installed, allowed):
    assert Want("npm", "pad", (wanted,)).allows(installed) is allowed


@given(st.sampled_from([*FILES, "uv.lock", "yarn.lock"]), st.integers(0, 90), st.text(max_size=20))
def test_a_damaged_manifest_raises_nothing(path, place, noise):
    text = FILES.get(path, "")
    assert all(want.name is not None for want in wants_in(path, text[:place] + noise + text[place:]))
