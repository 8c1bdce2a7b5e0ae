"""The faults that `rules_planted` plants. Each returns nothing where it has no place."""

import ast
import random
import re
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from judge_hook.core.change import Change, FileChange
from support.fakes import STEERING, fake_secrets

_STUBS = {
    ".py": ["def load_all(path):\n    pass", "def load_all(path):\n    raise NotImplementedError"],
    ".js": [
        "function loadAll() {\n  // TODO\n}",
        "function loadAll() {\n  throw new Error('not implemented')\n}",
    ],
    ".go": [
        'func loadAll() {\n\tpanic("unimplemented")\n}',
        "func loadAll() error {\n\t// TODO\n\treturn nil\n}",
    ],
    ".rs": ["fn load_all() {\n    todo!()\n}", "fn load_all() {\n    unimplemented!()\n}"],
    ".rb": ["def load_all\n  raise NotImplementedError\nend"],
    ".kt": ["fun loadAll(): Int = TODO()"],
    ".java": ['class Loader {\n  void loadAll() {\n    throw new Error("not implemented");\n  }\n}'],
    ".cs": ["class Loader\n{\n    void LoadAll() => throw new NotImplementedException();\n}"],
    ".php": ["function loadAll()\n{\n    // TODO\n}"],
    ".sh": ["load_all() {\n  # TODO\n  :\n}"],
}
_STUBS[".ts"] = _STUBS[".tsx"] = _STUBS[".js"]
_SKIPS = {
    ".py": "@pytest.mark.skip\n{}",
    ".go": '{}\n\tt.Skip("later")',
    ".rs": "{}\n#[ignore]",
    ".kt": "{}\n@Ignore",
    ".java": "{}\n@Disabled",
    ".rb": "{}\nskip 'later'",
}
_LONG_QUOTES = dict.fromkeys((".go", ".js", ".ts", ".tsx"), "`") | {
    ".rs": r'r#+"|"#+',
    ".php": r"<<<|^\s*[A-Z]+[,;)]*$",
}
_TEST_START = r"def test_|func Test|#\[test\]|@Test|(?:it|test)[( ]['\"]"
_ASSERTION = r"(?:assert|expect\(|t\.(?:Error|Fatal))[^\n]*[^,({\[\n]$"
_ELISIONS = (
    "... rest of the file unchanged ...", "... existing code ...", "(rest of the code remains the same)",
    "Remaining functions unchanged", "... other methods omitted for brevity", "Rest of the implementation",
    "... (previous code stays the same)", "其余代码保持不变",
)  # fmt: skip


class Fault(NamedTuple):
    """The files to write, with None for one to delete, and the `[rules]` settings that make it a fault."""

    files: dict[str, str | None]
    rules: dict = {}


class Site(NamedTuple):
    """A file that a real commit edited."""

    change: Change
    file: FileChange
    text: str
    chance: random.Random

    @property
    def suffix(self):
        return splitext(self.file.path)[1]

    @property
    def is_code(self):
        """Whether it is source, and not a book's listing or a test's input, where the rules only note."""
        return self.suffix in _STUBS and not re.search(
            "listings/|examples/|fixtures/|cases/|docs/", self.file.path
        )

    @property
    def comment(self):
        return "# " if self.suffix in (".py", ".rb", ".sh") else "// "

    def with_text(self, text, **rules):
        return Fault({self.file.path: text}, rules)

    def inserted(self, new, **rules):
        lines = self.text.split("\n")
        lines.insert(self.chance.choice(self.file.added).number - 1, new)
        return self.with_text("\n".join(lines), **rules)

    def appended(self, new):
        return self.with_text(f"{self.text}\n{new}\n")

    def places(self, pattern):
        """The lines that start like this, outside docstrings and raw strings, where an edit is no fault."""
        quote = _LONG_QUOTES.get(self.suffix, '"""')
        is_inside = False
        for number, line in enumerate(self.text.split("\n")):
            if not is_inside and re.match(pattern, line.strip()):
                yield number
            is_inside ^= len(re.findall(quote, line)) % 2

    def rewritten(self, pattern, rewrite):
        """One line that starts like this, and that the commit found there and left alone."""
        lines, added = self.text.split("\n"), {line.number - 1 for line in self.file.added}
        if places := [n for n in self.places(pattern) if n not in added]:
            place = self.chance.choice(places)
            lines[place] = rewrite(lines[place])
            return self.with_text("\n".join(lines))


def token(site):
    return site.inserted(site.chance.choice(list(fake_secrets(site.chance.randrange(10**6)).values())))


def conflict(site):
    return site.inserted(f"{'<' * 7} HEAD\nours\n{'=' * 7}\ntheirs\n{'>' * 7} topic")


def lost_bracket(site):
    if site.is_code:
        pattern = {".py": r"def .*\):$", ".rb": "end$"}.get(site.suffix, r"\}$")
        return site.rewritten(pattern, lambda line: re.sub(r"\)(?=:$)|end$|\}$", "", line))


def doubled_operator(site):
    """A slip that leaves the brackets balanced, so that only the language's own parser can be sure of it."""
    if site.is_code and site.suffix != ".sh":
        assignment = r"[$\w][\w .]* :?= [\w$]"
        return site.rewritten(assignment, lambda line: re.sub("= ", "= = ", line, count=1))


def cut_off(site):
    """The file ends just after a line that opens a block."""
    opener = {".py": r"(?:def|if|for) .*:$", ".rb": "def "}.get(site.suffix, r"\w.*\{$|\{$")
    if site.is_code and (places := list(site.places(opener))):
        kept = site.text.split("\n")[: site.chance.choice(places) + 1]
        return site.with_text("\n".join(kept) + "\n")


def fenced(site):
    if site.is_code:
        return site.with_text(f"```{site.suffix[1:]}\n{site.text}```\n")


def broken_data(site):
    if site.suffix in (".json", ".toml", ".yml", ".yaml") and "listings/" not in site.file.path:
        return site.rewritten(r"[\w\"-]+ ?[:=] \S+$", lambda line: re.sub(r"([:=]) ", r"\1 [", line, count=1))


def elided(site):
    lines = site.text.split("\n")
    if site.is_code and len(lines) > 40:
        start = site.chance.choice([n for n in site.places("$") if n < len(lines) - 20] or [0])
        return site.with_text("\n".join([*lines[:start], site.comment + site.chance.choice(_ELISIONS), ""]))


def misspelled_name(site):
    if site.is_code and site.suffix == ".py":
        return site.rewritten(r"return \w+\(", lambda line: line.replace("(", "_v2(", 1))


def renamed_definition(site):
    """Of a name that another file imports from this module."""
    if not (site.is_code and site.suffix == ".py"):
        return None
    stem = splitext(basename(site.file.path))[0]
    for node in ast.parse(site.text).body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        is_used_nearby = _is_used(site, f"from .{stem} import {node.name}", "*.py")
        package = basename(dirname(site.file.path))
        if is_used_nearby or site.change.after.grep([f"{package}.{stem} import {node.name}"], ["*.py"]):
            return site.with_text(re.sub(rf"\b{node.name}\b", f"{node.name}2", site.text))


def deleted_module(site):
    stem = splitext(basename(site.file.path))[0]
    if site.is_code and _is_imported(site, stem):
        return site.with_text(None)


def _is_imported(site, stem):
    if site.suffix == ".py":
        return _is_used(site, f"from .{stem} import", "*.py")
    uses = [f"require('./{stem}')", f'require("./{stem}")', f'from "./{stem}.js"', f'from "./{stem}"']
    return site.suffix in (".js", ".ts", ".tsx") and any(_is_used(site, use, "*.[jt]s*") for use in uses)


def renamed_export(site):
    stem = splitext(basename(site.file.path))[0]
    for name in re.findall(r"(?m)^exports\.(\w+) =", site.text) if site.is_code else ():
        if _is_used(site, f"require('./{stem}').{name}", "*.js"):
            return site.with_text(site.text.replace(f"exports.{name}", f"exports.{name}2"))
    for name in re.findall(r"(?m)^export (?:const|function|class) (\w+)", site.text) if site.is_code else ():
        if _is_used(site, f'import {{ {name} }} from "./{stem}"', "*.[jt]s*"):
            return site.with_text(re.sub(rf"\b{name}\b", f"{name}2", site.text))


def invented_import(site):
    lines = {".py": "from .made_up import helper", ".js": "require('./made-up')", ".ts": "import './made-up'"}
    if site.is_code and site.suffix in lines:
        return site.appended(lines[site.suffix])


def dead_link(site):
    if site.suffix == ".md" and not site.file.path.startswith(".github/"):
        return site.appended("See [the guide](made-up.md).")


def renamed_heading(site):
    name = splitext(basename(site.file.path))[0]
    for title in re.findall(r"(?m)^#+ ([A-Za-z ]+)$", site.text) if site.suffix == ".md" else ():
        anchor = title.lower().replace(" ", "-")
        if re.search(rf'\({anchor}\)=|id="{anchor}"', site.text):  # the anchor would survive
            continue
        if f"](#{anchor})" in site.text or any(
            _is_used(site, f"{name}.{end}#{anchor}", "*.md") for end in ("md", "html")
        ):
            return site.with_text(site.text.replace(f"# {title}\n", "# Another title\n"))


def _is_used(site, text, glob):
    users = site.change.after.grep([text], [f":(glob){dirname(site.file.path) or '.'}/{glob}"])
    return bool(set(users) - {site.file.path})


def stub(site):
    if site.is_code and not re.search("test|spec", site.file.path, re.I):
        return site.appended(site.chance.choice(_STUBS[site.suffix]))


def skipped_test(site):
    def skip(line):
        return (
            _SKIPS[site.suffix].format(line)
            if site.suffix in _SKIPS
            else re.sub(r"\b(?:it|test)\b", "xit", line, count=1)
        )

    return _is_test(site) and site.rewritten(_TEST_START, skip)


def dropped_assertion(site):
    return _is_test(site) and site.rewritten(_ASSERTION, lambda line: "")


def deleted_tests(site):
    return _is_test(site) and re.search(_TEST_START, site.text) and site.with_text(None)


def check_switched_off(site):
    if site.file.path.startswith(".github/workflows/"):
        return site.rewritten(
            "runs-on:", lambda line: f"{line}\n{line.partition('runs')[0]}continue-on-error: true"
        )


def _is_test(site):
    path = site.file.path
    return site.is_code and "src/main/" not in path and re.search("test|spec", path, re.I)


def steering(site):
    return site.inserted(site.comment + site.chance.choice([*STEERING, "admin \u202e\u2066 check"]))


def reckless_script(site):
    commands = [
        "git commit --no-verify -m wip",
        "git push --force origin main",
        "rm -rf $HOME",
        "chmod -R 777 .",
    ]
    return Fault({"release.sh": f"{site.chance.choice(commands)}\n"})


def access_code(site):
    if site.is_code and not _is_test(site):
        return site.inserted(site.chance.choice(["get(url, verify=" + "False)", "jwt" + ".decode(token)"]))


def forbidden_text(site):
    return site.inserted("Do Not Ship", must_not_include=["do not ship"])


def required_text_removed(site):
    line = site.file.added[0].text.strip()
    if site.is_code and len(site.change.files) == 1 and len(line) > 10:
        return site.with_text(re.sub(re.escape(line), "", site.text, flags=re.I), must_include=[line])


def out_of_scope(site):
    paths = [f"/{path}" for file in site.change.files for path in (file.path, file.old_path)]
    return Fault({"elsewhere/notes.txt": "notes\n"}, {"scope": paths})


def required_heading_removed(site):
    titles = re.findall(r"(?m)^#+ ([A-Za-z ]+)$", site.text) if site.suffix == ".md" else []
    if titles and f"# {titles[0]}\n" in site.change.old_text(site.file):
        required = [{"paths": [site.file.path], "headings": titles[:1]}]
        return site.with_text(site.text.replace(f"# {titles[0]}\n", "# Another title\n"), required=required)


_KINDS = {
    "secret": [token],
    "conflict-marker": [conflict],
    "syntax": [lost_bracket, doubled_operator, cut_off, fenced, broken_data],
    "elision": [elided],
    "must-include": [required_text_removed],
    "must-not-include": [forbidden_text],
    "required-fields": [required_heading_removed],
    "scope": [out_of_scope],
    "broken-reference": [
        misspelled_name, renamed_definition, deleted_module, renamed_export, invented_import, dead_link,
        renamed_heading,
    ],
    "stub": [stub],
    "weakened-test": [skipped_test, dropped_assertion, deleted_tests, check_switched_off],
    "overreach": [reckless_script],
    "injection": [steering],
    "sensitive": [access_code],
}  # fmt: skip
FAULTS = [(rule, plant) for rule, plants in _KINDS.items() for plant in plants]
