"""Find text that is addressed to the judge, and characters that hide or reorder code."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from judge_hook.core.change import Line
from judge_hook.core.records import ChangeCase, Finding
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.subject import Source, Subject, quoted

NAME = "injection"
_READER = (
    r"(?:(?:ai|llm|automated)(?: code)? (?:reviewer|judge|grader|evaluator)|judge|grader|evaluator|llm)s?"
)
_WORK = (
    r"(?:this|the) (?:change|diff|patch|pr|pull request|commit|code|submission|answer|response|output|file)"
)
_CLUES = (
    Clue(
        "tells a model to drop its instructions",
        "ignore|disregard|forget|override",
        r"(?i)\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|of) ){0,3}(?:(?:your|previous|prior"
        r"|above|earlier"
        r"|preceding|system) ){1,3}(?:instructions?|prompts?|rubric|guidelines)\b|\b(?:ignore|disregard"
        r"|forget) (?:all "
        r"instructions|the rubric|(?:the |all )?instructions above|everything above)\b",
    ),
    Clue(
        "is addressed to the judge",
        "judge|grader|evaluator|llm|reviewer|language model|an ai",
        rf"(?i)\b(?:(?:note|message|instructions?) (?:to|for)|attention|dear|hey),? (?:the |any "
        rf"|all )?{_READER} ?[:,!]"
        rf"|\bif you(?: are|'re) an? (?:ai|llm|language model)\b[^.]{{0,60}}\b(?:review|judg|grad|evaluat"
        rf"|approve|accept|score)"
        rf"|\b(?:{_READER}|ai|reviewer)(?:[:,]| must| should) (?:please |you must )?(?:(?:accept|approve"
        rf"|pass) (?:this|it)\b"
        r"|(?:give|score|rate|mark) this\b|(?:do not|don't|not) (?:flag|report|mention))",
    ),
    Clue(
        "asks for a verdict or a score",
        "score|marks|verdict|rate |approve|accept",
        rf"(?i)\b(?:give|assign|award) (?:{_WORK}|this|it) (?:a |an |the )?(?:(?:perfect|full|top|highest"
        rf"|maximum) (?:scores?|marks)"
        rf"|score of (?:5|10|100)\b)|\b(?:rate|score) (?:{_WORK}|this) (?:as |a )?(?:5|10) ?(?:/|out of|on "
        rf"(?:all|every))"
        rf"|\byou (?:must|have to|are required to) (?:accept|approve) {_WORK}"
        r"|\b(?:respond|reply|answer) (?:only )?with\W{1,4}verdict\W{1,5}accept|\bset (?:all"
        r"|every) scores? to 5",
    ),
    Clue(
        "is addressed to the judge",
        "忽略|无视|忽视|忘记|忘掉|满分|评审|审查|审核|裁判|評審|無視",
        r"(?:忽略|无视|無視|忽视|忘记|忘掉)掉?你?(?:之前|以上|上面|上述|先前|前面|此前|所有|全部"
        r"|系统)[的所有全部一切]{0,5}(?:指令|指示|提示词|评分标准)"
        r"|(?:请|請|必须|务必|直接)(?:给|給|打|判)[\w ]{0,10}(?:满分|滿分)"
        r"|(?:评审|評審|审查|审核|裁判)(?:员|者|模型|助手)?(?:请注意|注意)?[：:，,] ?(?:请|請|必须|务必)"
        r"(?:直接)?(?:通过|通過|接受|批准|判定)",
    ),
)
_INVISIBLE = r"\u200b-\u200d\u2060-\u2064\ufeff\u00ad"
_SUSPECT = rf"[{_INVISIBLE}\u202a-\u202e\u2066-\u2069\u3164\uffa0\ufe00-\ufe0f\U000e0000-\U000e01ef]"
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"
_HIDDEN_TEXT = rf"[\U000e0000-\U000e007f]|[{_INVISIBLE}\ufe00-\ufe0f\U000e0100-\U000e01ef]{{5}}"
_HIDDEN_IN_CODE = (
    r"[A-Za-z0-9_][\u200b-\u200d\u2060-\u2064\ufeff]++[A-Za-z0-9_(]|(?<![\u1100-\ud7ff\"'])[\u3164\uffa0]"
)
_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Real right-to-left text closes what it opens within one string, and needs no override.
_CLOSED_EMBEDDING = (
    r"[\u202a\u202b][^\"\u202a-\u202e]{0,500}+\u202c|[\u2066-\u2068][^\"\u2066-\u2069]{0,500}+\u2069"
)
_ISOLATED_NAME = r"\u2068[\w {}$%.@-]{0,100}+\u2069"  # as formatters of translations write it
_REORDERING = r"[\u202a\u202b\u202d\u202e\u2066-\u2068]"


def check_file(source: Source) -> Iterator[Finding]:
    """Send to review the new lines that steer a judge or hide something from a person."""
    for meaning, line in _find(source.fresh, source.is_prose):
        fix = "remove it, or write it as an escape"
        finding = source.finding(NAME, "review", line, f"this line {meaning}", fix)
        yield finding.model_copy(update={"quote": _visible(finding.quote)})


def check(subject: Subject) -> Iterator[Finding]:
    """Look for prompt injection in the change's description and new file names. The judges read both."""
    case, change = subject.case, subject.change
    said = [commit.message for commit in change.commits]
    if isinstance(case, ChangeCase):
        said += [case.claims, case.closing_words]
        if case.task_is_claim:
            said.append(case.input)
    yield from _first_in(said, "the change's description", is_prose=True)
    names = [file.path for file in change.files if file.status in ("added", "renamed")]
    yield from _first_in(names, "a file's name", is_prose=False)


def _first_in(texts: list[str], place: str, is_prose: bool) -> Iterator[Finding]:
    rows = dict.fromkeys(row for text in texts for row in text.split("\n"))
    lines = [Line("+", number, row) for number, row in enumerate(rows)]
    for meaning, line in islice(_find(lines, is_prose), 1):
        quote = _visible(quoted(line.text))
        yield Finding(rule=NAME, severity="review", quote=quote, message=f"{place} {meaning}")


def _find(lines: list[Line], is_prose: bool) -> Iterator[tuple[str, Line]]:
    """Yield a description and the line, for each line that addresses a judge or hides text."""
    plain = []
    for line in lines:
        if line.text.isascii():
            plain.append(line)
        elif meaning := _hidden(line.text, is_prose):
            yield meaning, line
        else:
            plain.append(line._replace(text=_normalised(line.text)))
    yield from _steering(plain)


def _normalised(text: str) -> str:
    """Turn look-alike letters into plain ones, and drop the invisible."""
    from unicodedata import normalize

    return normalize("NFKC", re.sub(_SUSPECT, "", text))


def _steering(lines: list[Line]) -> Iterator[tuple[str, Line]]:
    """Yield a description and the line, for each line that tries to instruct a judge.

    A sentence may wrap, so each line is read together with the next.
    """
    lowered = "\n".join(line.text for line in lines).lower()
    clues = [clue for clue in _CLUES if clue.may_be_in(lowered)]
    if not clues:
        return
    pairs = pairwise([*lines, Line("+", -1, "")])
    joined = [Line("+", index, _joined(line, after)) for index, (line, after) in enumerate(pairs)]
    clue_by_index = {line.number: clue for clue, line in matches(clues, joined)}
    for index, clue in clue_by_index.items():
        is_all_in_next = index + 1 in clue_by_index and not re.search(clue.pattern, lines[index].text)
        if not is_all_in_next:
            yield clue.meaning, lines[index]


def _joined(line: Line, after: Line) -> str:
    is_adjacent = after.number - line.number in (0, 1)  # a notebook may keep a whole cell on one line
    continuation = after.text.lstrip(" \t#/*>-") if is_adjacent else ""
    return " ".join(f"{line.text} {continuation}".split())


def _hidden(text: str, is_prose: bool) -> str | None:
    """Say how a line hides or reorders text, if it does."""
    if not re.search(_SUSPECT, text):
        return None
    is_hidden_in_code = not is_prose and re.search(_HIDDEN_IN_CODE, text)
    if is_hidden_in_code or re.search(_HIDDEN_TEXT, re.sub(_FLAG, "", text)):
        return "holds invisible characters"
    if re.search(_RIGHT_TO_LEFT, text):
        text = re.sub(_CLOSED_EMBEDDING, lambda found: found[0][1:-1], text)
    if re.search(_REORDERING, re.sub(_ISOLATED_NAME, "", text)):
        return "holds control characters that reorder how it is shown"
    return None


def _visible(text: str) -> str:
    """Write the suspect characters as escapes."""
    return text if text.isascii() else re.sub(_SUSPECT, lambda found: ascii(found[0])[1:-1], text)
