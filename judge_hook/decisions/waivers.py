"""Make waivers: one for each finding and defect that a person saw when they accepted an outcome."""

from collections import Counter
from collections.abc import Iterator, Sequence

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Anchor, Defect, Finding, Outcome, Round, Waiver
from judge_hook.core.text import one_line, plural
from judge_hook.decisions.anchors import Anchors

MAX_WAIVERS = 30  # of one decision
MAX_WORDS_CHARS = 300
_MAX_REQUIREMENTS = 5


def add_anchors(outcome: Outcome, anchors: Anchors) -> None:
    """Anchor what the outcome holds against the work, since the change is gone when a person decides."""
    if outcome.verdict == "accept":
        return
    serious = [finding for finding in outcome.findings if finding.severity != "note"]
    anchored = {id(one): _anchor_of_finding(one, outcome, anchors) for one in serious[:MAX_WAIVERS]}
    outcome.findings = [one.model_copy(update={"anchor": anchored.get(id(one))}) for one in outcome.findings]
    anchored = {id(one): _anchor_of_defect(one, anchors) for one in outcome.defects()[:MAX_WAIVERS]}
    outcome.rounds = [_with_anchors(round_, anchored) for round_ in outcome.rounds]


def _with_anchors(round_: Round, anchored: dict[int, Anchor | None]) -> Round:
    defects = [one.model_copy(update={"anchor": anchored.get(id(one))}) for one in round_.improvements]
    return round_.model_copy(update={"improvements": defects})


def _anchor_of_defect(defect: Defect, anchors: Anchors) -> Anchor | None:
    file = anchors.file(defect.path)
    at_line = file.anchor_at(defect.line, defect.quote, defect.removed) if file and defect.line else None
    return at_line or anchors.of_the_work()


def _anchor_of_finding(finding: Finding, outcome: Outcome, anchors: Anchors) -> Anchor | None:
    """A finding gets no anchor if it could stand for something else next time."""
    if finding.rule == "secret" and finding.fingerprint:
        return None  # it is known by its fingerprint
    if finding.code == Reason.RULE_ERROR:
        return None
    if finding.test:
        tests = outcome.execution.tests if outcome.execution else None
        is_whole_suite = tests is not None and finding.test.id == tests.command
        return None if is_whole_suite else anchors.of_the_work()
    file = anchors.file(finding.path)
    if not file:
        return anchors.of_the_work() if finding.path and finding.id else None
    if finding.line and finding.rule != "secret":
        for is_removed in (False, True):
            anchor = file.anchor_at(finding.line, finding.quote, is_removed)
            if anchor and _is_quoted(anchor.code, finding.quote):
                return anchor
    return Anchor(path=file.path, file=file.digest)


def _is_quoted(code: str, quote: str) -> bool:
    """Whether this is the line that a finding quotes. Either may have been cut short."""
    line, quoted = ("".join(text.split()).removesuffix("...") for text in (code, quote))
    return bool(quoted) and (quoted in line or line in quoted)


def waivers_of(outcome: Outcome, who: str, reason: str) -> list[Waiver]:
    """Make the waivers for a person's decision on this outcome."""
    reason = one_line(reason, MAX_WORDS_CHARS)
    waivers = [*_of_findings(outcome, who, reason), *_of_defects(outcome, who, reason)]
    return waivers[:MAX_WAIVERS]


def _of_findings(outcome: Outcome, who: str, reason: str) -> Iterator[Waiver]:
    for finding in outcome.findings:
        if finding.anchor or (finding.is_secret_block and finding.fingerprint):
            is_private = finding.test is not None and finding.test.private
            yield Waiver(
                id=finding.id,
                rule=finding.rule,
                path=finding.path,
                words="" if is_private else one_line(finding.message, MAX_WORDS_CHARS),
                anchor=finding.anchor,
                who=who,
                reason=reason,
            )


def _of_defects(outcome: Outcome, who: str, reason: str) -> Iterator[Waiver]:
    unmet = [one_line(one.text, MAX_WORDS_CHARS) for one in outcome.requirements() if not one.met]
    is_withheld = any(round_.words_withheld for round_ in outcome.rounds)
    for defect in outcome.defects():
        if defect.anchor:
            yield Waiver(
                id=defect.id,
                path=defect.path,
                words="" if is_withheld else one_line(defect.issue, MAX_WORDS_CHARS),
                script=defect.script_hash,
                unmet=unmet[:_MAX_REQUIREMENTS],
                anchor=defect.anchor,
                who=who,
                reason=reason,
            )


def notes_on_waivers(waivers: Sequence[Waiver]) -> list[str]:
    """Say on whose decisions an outcome rests. The notes may be public, so they name no defect."""
    counts = Counter((waiver.who, waiver.reason) for waiver in waivers)
    return [
        f"{plural(count, 'problem')} accepted earlier, by {who}: {reason}"
        for (who, reason), count in counts.items()
    ]
