from types import SimpleNamespace

import pytest

from judge_hook.rules.common.parsing.problem import Code
from judge_hook.rules.common.parsing.versions import declared_version


@pytest.mark.parametrize(
    ("language", "files", "expected"),
    [
        (
            "python",
            {"pyproject.toml": 'requires-python = ">=3.9,<4"', "a/.python-version": "3.13.1\r\n"},
            (3, 13),
        ),
        ("python", {"pyproject.toml": 'python = "^3.12"'}, (3, 12)),
        ("python", {"pyproject.toml": 'requires-python = "<3.13"'}, None),
        ("go", {"go.mod": "module a\n\ngo 1.22.1\n"}, (1, 22)),
        ("go", {".tool-versions": "ruby 3.3.0\ngolang 1.21.0\n"}, (1, 21)),
        (
            "java",
            {"pom.xml": "<version>99</version><maven.compiler.source>1.8</maven.compiler.source>"},
            (8,),
        ),
        ("java", {"a/build.gradle.kts": "languageVersion = JavaLanguageVersion.of(21)"}, (21,)),
        ("javascript", {"package.json": '{"engines": {"node": ">=18"}}', ".nvmrc": "v22"}, (22,)),
        ("rust", {"rust-toolchain.toml": 'channel = "nightly-2026-01-01"'}, None),
        ("ruby", {".ruby-version": "ruby-3.4.1"}, (3, 4)),
        ("php", {"composer.json": '{"require": {"php": "^8.2"}}'}, (8, 2)),
        ("tsx", {"package.json": '{"devDependencies": {"typescript": "~5.4.2"}}'}, (5, 4)),
    ],
)
def test_the_highest_declared_version_counts(language, files, expected):
    project = SimpleNamespace(read={path: text.encode() for path, text in files.items()}.get)
    assert declared_version(Code(language, "a/b/c", "", project)) == expected


def test_a_file_can_name_its_own_version():
    assert declared_version(Code("python", "a.py", '# /// script\n# requires-python = ">=3.14"\n')) == (3, 14)
    assert declared_version(Code("java", "src/main/java21/A.java", "")) == (21,)
