"""Measure how many of the samples in gitleaks' rule sources are masked and blocked.

python -m benchmarks.secrets_gitleaks CLONE [--seed 0] [--misses]

CLONE is a local clone of https://github.com/gitleaks/gitleaks (MIT licence). Its Go files are read as
text, never built or run. A true sample counts as masked when no 8 characters in a row are left of the
secret that gitleaks' own pattern finds in it. It has a vendor's prefix when that pattern needs no name
before the secret.
"""

import argparse
import base64
import random
import re
import tomllib
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.masking import mask

_GO_TOKEN = r"""`[^`]*`|"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*[\s\S]*?\*/|\[\]\w+|:=|\.\.\.|[\w.]*\w|\n|\S"""
_NO_VENDOR = r"generic|curl|jwt|kubernetes|nuget|private-key|hashicorp-tf-password|freemius"
_NEEDS_NAME = r"(?:=|>|:{1,3}="


class Sample(NamedTuple):
    rule: str
    text: str
    is_true: bool


class Unreadable(Exception):
    """The Go expression uses more than strings, lists and the generators."""


class Expressions:
    """Works out the value of the few kinds of Go expression that the samples are written in."""

    def __init__(self, tokens, functions):
        self.tokens, self.functions, self.names = tokens, functions, {}

    def value(self, position):
        """The value of the expression at a position, and the position after it."""
        value, position = self._operand(position)
        while self.tokens[position] == "+":
            following, position = self._operand(position + 1)
            value += following
        return value, position

    def _operand(self, position):
        while self.tokens[position] == "\n":
            position += 1
        token, following = self.tokens[position : position + 2]
        if token[0] == "`":
            return token[1:-1], position + 1
        if token[0] == '"':
            return token[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape"), position + 1
        if token in self.functions and following in "({":
            arguments, position = self._arguments(position + 2)
            return self.functions[token](*arguments), position
        if token in self.names:
            return self.names[token], position + 1
        raise Unreadable(token)

    def _arguments(self, position):
        arguments = []
        while self.tokens[position] not in ")}":
            if self.tokens[position] in (",", "\n", "..."):
                position += 1
                continue
            argument, position = self.value(position)
            arguments += argument if self.tokens[position] == "..." else [argument]
        return arguments, position + 1


def generated(pattern, chance):
    """Random text that matches a simple regular expression."""
    return "".join(_generated_part(str(name), argument, chance) for name, argument in pattern)


def _generated_part(name, argument, chance):
    if name == "LITERAL":
        return chr(argument)
    if name == "MAX_REPEAT":
        least, most, repeated = argument
        count = chance.randint(least, most if most < 10_000 else max(least, 1))
        return "".join(generated(repeated, chance) for _ in range(count))
    if name == "AT":
        return ""
    if name == "SUBPATTERN":
        return generated(argument[-1], chance)
    if name == "BRANCH":
        return generated(chance.choice(argument[1]), chance)
    members = re._compiler.compile(re._parser.SubPattern(re._parser.State(), [(_OPS[name], argument)]))
    return chance.choice([chr(code) for code in range(33, 127) if members.match(chr(code))])


_OPS = {"IN": re._constants.IN, "ANY": re._constants.ANY}


def go_functions(folder, chance):
    """gitleaks' generators by name. The layouts and alphabets are read from the clone."""
    source = (folder / "utils/generate.go").read_text().partition("func GenerateSampleSecrets")[2]
    tokens = go_tokens(source.partition("replacer :=")[0])
    reader = Expressions(tokens, {})
    layouts = [reader.value(index + 1)[0] for index, token in enumerate(tokens) if token == ":"]

    def in_layouts(name, secret):
        named = (layout.replace("{i}", name).replace("{I}", name.upper()) for layout in layouts)
        return [layout.replace("{s}", secret) for layout in named]

    def secret(pattern):
        return generated(re._parser.parse(python_pattern(pattern)), chance)

    functions = {
        "[]string": lambda *items: list(items),
        "[]byte": str.encode,
        "append": lambda items, *more: [*items, *more],
        "fmt.Sprintf": lambda layout, *values: layout % values,
        "base64.StdEncoding.EncodeToString": lambda data: base64.b64encode(data).decode(),
        "secrets.NewSecret": secret,
        "newPlausibleSecret": secret,
        "utils.GenerateSampleSecret": lambda name, value: f'{name}_api_token = "{value}"',
        "utils.GenerateSampleSecrets": in_layouts,
    }
    patterns = (folder / "utils/patterns.go").read_text()
    for name, pattern in re.findall(r"func (\w+).*\n.*`(.*)`", patterns):
        functions[f"utils.{name}"] = lambda *size, pattern=pattern: pattern % size
    return functions


def go_tokens(source):
    return [token for token in re.findall(_GO_TOKEN, source) if not token.startswith(("//", "/*"))] + ["", ""]


def python_pattern(pattern):
    """A Go pattern in Python's syntax. A flag in the middle comes to hold for all of it."""
    flag = "(?i)" if "(?i)" in pattern else ""
    return flag + pattern.replace("(?i)", "").replace(r"\z", r"\Z").replace("[:alnum:]", "a-zA-Z0-9")


def read_samples(folder, chance):
    """Every sample, and the rules with a list of samples that could not be read."""
    functions = go_functions(folder, chance)
    samples, unread = [], set()
    for path in sorted((folder / "rules").glob("*.go")):
        top, *definitions = path.read_text(errors="replace").split("\nfunc ")
        for function in definitions:
            if not (rule := re.search(r'RuleID: +"(.*?)"', function)):
                continue
            reader = Expressions(go_tokens(f"{top}\n{function}"), functions)
            if not _run_assignments(reader):
                unread.add(rule[1])
            for name in ("tps", "fps"):
                samples += [Sample(rule[1], text, name == "tps") for text in reader.names.get(name, [])]
    return samples, unread


def _run_assignments(reader):
    is_whole = True
    for position, token in enumerate(reader.tokens):
        if token in (":=", "="):
            name = reader.tokens[position - 1]
            try:
                reader.names[name] = reader.value(position + 1)[0]
            except Unreadable:
                is_whole = is_whole and name not in ("tps", "fps")
    return is_whole


def secret_in(text, pattern):
    match = re.search(python_pattern(pattern), text)
    return match and next(filter(None, match.groups()), match[0]).strip("\"'")


def _is_masked(secret, text):
    # Some samples repeat the vendor's prefix in the setting's name, which is no leak.
    masked, elsewhere = mask(text), text.replace(secret, "")
    pieces = [secret[start : start + 8] for start in range(max(len(secret) - 7, 1))]
    return not any(piece in masked and piece not in elsewhere for piece in pieces)


def results(sample, pattern):
    """Each measure that applies to a sample, and whether the sample counts for it."""
    is_blocked = any(secret.certain for secret in find_secrets(sample.text))
    if not sample.is_true:
        return {"False samples blocked": is_blocked}
    secret = secret_in(sample.text, pattern) or sample.text
    measures = {"True samples masked": _is_masked(secret, sample.text)}
    if pattern and _NEEDS_NAME not in pattern and not re.match(_NO_VENDOR, sample.rule):
        measures["True samples with a vendor's prefix blocked"] = is_blocked
    return measures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="also count the misses by rule")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # Go's patterns have sets that Python warns about
    config = tomllib.loads((options.clone / "config/gitleaks.toml").read_text())
    patterns = {rule["id"]: rule.get("regex", "") for rule in config["rules"]}
    samples, unread = read_samples(options.clone / "cmd/generate/config", random.Random(options.seed))
    # One rule's false samples can be the real keys of the next rule.
    true_texts = {sample.text for sample in samples if sample.is_true}
    samples = [sample for sample in samples if sample.is_true or sample.text not in true_texts]
    by_rule = {}
    for sample in samples:
        for measure, counts in results(sample, patterns.get(sample.rule, "")).items():
            by_rule.setdefault(measure, {}).setdefault(sample.rule, []).append(counts)
    print("| | Samples | Share | Share, each rule weighing the same |\n|---|--:|--:|--:|")
    for measure, rules in by_rule.items():
        every = [counts for rule in rules.values() for counts in rule]
        mean = sum(sum(rule) / len(rule) for rule in rules.values()) / len(rules)
        print(f"| {measure} | {len(every):,} | {sum(every) / len(every):.1%} | {mean:.1%} |")
    print(f"\nRules with samples that could not be read: {', '.join(sorted(unread))}")
    for measure, rules in by_rule.items() if options.misses else ():
        misses = Counter({rule: counts.count("False" in measure) for rule, counts in rules.items()})
        print(f"{measure}, misses: {dict(+misses)}")


if __name__ == "__main__":
    main()
