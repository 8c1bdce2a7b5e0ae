import pytest

from judge_hook.core.languages import is_test, language_of, suffixes_of


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a/B.PY", "", "python"),
        ("README.py", "", "python"),
        ("a.mts", "", "typescript"),
        ("a/Gemfile", "", "ruby"),
        ("CMakeLists.txt", "", ""),
        ("a.ipynb", "", "notebook"),
        ("a.zsh", "", "shell"),
        ("a.sh", "#!/bin/zsh\n", "shell"),
        ("a.sh", "#!/usr/bin/env fish\n", ""),
        ("bin/a", "#!/usr/bin/env -S python3.12 -u\r\n", "python"),
        ("Rakefile", "#!/usr/bin/env rake\n", "ruby"),
        ("a.rs", "#![no_std]\n", "rust"),
        ("a.unknown", "#!/bin/sh\n", ""),
    ],
)
def test_language_of(path, text, language):
    assert language_of(path, text) == language


def test_suffixes_of():
    assert suffixes_of("kotlin", "go") == (".go", ".kt", ".kts")


def test_is_test():
    assert all(
        map(is_test, ["conftest.py", "e2e/login.ts", "App.Tests/Foo.cs", "a/__tests__/b.js", "a_test.go"])
    )
    assert not any(map(is_test, ["src/ab_test_runner.py", "latest/a.py", ".github/workflows/test.yml"]))
