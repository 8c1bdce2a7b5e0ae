"""sensitive: paths and topics that need a person, and the gate's own files."""

import pytest

from support.changes import code_cell, notebook


def test_sensitive_topics(said, answer):
    review = {"review sensitive"}
    unchecked = "get(url, verify=" + "False)\n"
    assert said({}, {"a.rb": unchecked}) == review
    assert said({}, {"test/a.rb": unchecked, "a.md": unchecked}) == set()
    assert said({"A.java": "@PreAuthorize\nclass A {}\n"}, {"A.java": "class A {}\n"}) == review
    assert answer("Under the GDPR you may keep it.") == review
    config = '[rules]\nsensitive_topics = ["refund"]'
    assert said({}, {"a.js": "issueRefunds();\n"}, config) == review
    assert said({}, {"a.js": "prefund();\n"}, config) == set()


TEXTS = "<?php\nreturn [\n    'failed' => 'Try again (if you can); the GDPR applies.',\n];\n"


def test_translations_and_styles_are_not_critical_code(said):
    files = {
        "lang/de/auth/login.php": TEXTS,
        "resources/lang/pt_BR/auth.php": TEXTS,
        "public/locales/zh-Hans/payment.json": "{}\n",
        "config/locales/auth.de.yml": "a: b\n",
        "src/auth/i18n/fr.ts": "export default { a: 'b' };\n",
        "po/auth/de.po": 'msgid "a"\n',
        "src/auth/login.css": "a {}\n",
    }
    assert said({}, files) == set()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("lang/de/auth/login.php", "<?php\nfunction check() {}\n"),
        ("lang/de/auth.php", "<?php\nsystem($a);\n"),
        ("src/lang/auth/rules.json", "{}\n"),
        ("lang/go/auth/check.go", "package auth\n"),
    ],
)
def test_code_among_translations_is(said, path, text):
    assert said({}, {path: text}) == {"review sensitive"}


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("src/check.txt", "src/auth/check.x", "a\n"),
        ("docs/attributes", ".gitattributes", "* linguist-generated\n"),
        ("lefthook.yml", "other.yml", "run: judge-hook\n"),
    ],
)
def test_a_rename_into_or_out_of_a_sensitive_place(said, old, new, text):
    assert said({old: text}, {old: None, new: text}) == {"review sensitive"}


def test_the_rules_see_a_notebooks_cells_and_not_its_outputs(found):
    unchecked = "get(url, verify=" + "False)"
    printed = {"output_type": "stream", "text": [unchecked]}
    assert found({}, {"a.ipynb": notebook(code_cell("%time run()", printed))}) == []
    (finding,) = found({}, {"a.ipynb": notebook(code_cell(unchecked))})
    assert (finding.rule, finding.quote) == ("sensitive", unchecked)
