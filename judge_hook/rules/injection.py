"""Text addressed to the judge, and characters that hide or reorder code."""

import re
from collections.abc import Iterator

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


def check_file(source: Source) -> Iterator[Finding]:
    for meaning, line in _find(source.fresh, source.is_prose):
        finding = source.finding(
            NAME, "review", line, f"this line {meaning}", "remove it, or write it as an escape"
        )
        yield finding.model_copy(update={"quote": _visible(finding.quote)})


def check(subject: Subject) -> Iterator[Finding]:
    """The judges also read what the author says of the work, and the names of its files."""
    case, change = subject.case, subject.change
    said = [commit.message for commit in change.commits]
    if isinstance(case, ChangeCase):
        said += [case.claims, case.input if case.task_is_claim else ""]
    names = [file.path for file in change.files if file.status in ("added", "renamed")]
    for where, texts in (("the change's description", said), ("a file's name", names)):
        rows = dict.fromkeys(row for text in texts for row in text.split("\n"))
        for meaning, line in _find(
            [Line("+", number, row) for number, row in enumerate(rows)], texts is said
        ):
            yield Finding(
                rule=NAME, severity="review", quote=_visible(quoted(line.text)), message=f"{where} {meaning}"
            )
            break


def _find(lines: list[Line], is_prose: bool) -> Iterator[tuple[str, Line]]:
    plain = []
    for line in lines:
        if not line.text.isascii():
            if meaning := _hidden(line.text, is_prose):
                yield meaning, line
                continue
            from unicodedata import normalize

            line = line._replace(text=normalize("NFKC", re.sub(_SUSPECT, "", line.text)))
        plain.append(line)
    lowered = "\n".join(line.text for line in plain).lower()
    if not (clues := [clue for clue in _CLUES if clue.may_be_in(lowered)]):
        return
    # A sentence may wrap, so each line is read with the next.
    joined = [
        line._replace(text=_joined(line, after))
        for line, after in zip(plain, [*plain[1:], Line("+", -1, "")], strict=True)
    ]
    found = {line.number: clue for clue, line in matches(clues, joined)}
    for line in plain:
        if (clue := found.get(line.number)) and (
            line.number + 1 not in found or re.search(clue.pattern, line.text)
        ):
            yield clue.meaning, line


def _joined(line: Line, after: Line) -> str:
    continuation = after.text.lstrip(" \t#/*>-") if after.number == line.number + 1 else ""
    return " ".join(f"{line.text} {continuation}".split())


def _hidden(text: str, is_prose: bool) -> str | None:
    if not re.search(_SUSPECT, text):
        return None
    if re.search(_HIDDEN_TEXT, re.sub(_FLAG, "", text)) or (
        not is_prose and re.search(_HIDDEN_IN_CODE, text)
    ):
        return "holds invisible characters"
    # Real right-to-left text closes what it opens within one string, and needs no override.
    closed = r"[\u202a\u202b][^\"\u202a-\u202e]{0,500}+\u202c|[\u2066-\u2068][^\"\u2066-\u2069]{0,500}+\u2069"
    if re.search(_RIGHT_TO_LEFT, text):
        text = re.sub(closed, lambda found: found[0][1:-1], text)
    text = re.sub(r"\u2068[\w {}$%.@-]{0,100}+\u2069", "", text)  # a name that a formatter isolated
    is_reordered = re.search(r"[\u202a\u202b\u202d\u202e\u2066-\u2068]", text)
    return "holds control characters that reorder how it is shown" if is_reordered else None


def _visible(text: str) -> str:
    return text if text.isascii() else re.sub(_SUSPECT, lambda found: ascii(found[0])[1:-1], text)
