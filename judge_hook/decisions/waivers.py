"""Make waivers: one for each finding and defect that a person saw when they accepted an outcome."""

from collections import Counter
from collections.abc import Iterator, Sequence

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Defect, Finding, Locator, Outcome, Round, Waiver
from judge_hook.core.text import one_line, plural
from judge_hook.decisions.locators import Locators

MAX_WAIVERS = 30  # of one decision
MAX_WORDS_CHARS = 300
_MAX_REQUIREMENTS = 5


def add_locators(outcome: Outcome, locators: Locators) -> None:
    """Give each finding and defect a locator now, since the diff is not at hand when a person decides."""
    if outcome.verdict == "accept":
        return
    serious = [finding for finding in outcome.findings if finding.severity != "note"]
    by_item = {id(one): _locator_of_finding(one, outcome, locators) for one in serious[:MAX_WAIVERS]}
    outcome.findings = [one.model_copy(update={"locator": by_item.get(id(one))}) for one in outcome.findings]
    by_item = {id(one): _locator_of_defect(one, locators) for one in outcome.defects()[:MAX_WAIVERS]}
    outcome.rounds = [_with_locators(round_, by_item) for round_ in outcome.rounds]


def _with_locators(round_: Round, by_item: dict[int, Locator | None]) -> Round:
    defects = [one.model_copy(update={"locator": by_item.get(id(one))}) for one in round_.improvements]
    return round_.model_copy(update={"improvements": defects})


def _locator_of_defect(defect: Defect, locators: Locators) -> Locator | None:
    file = locators.file(defect.path)
    at_line = file.locator_at(defect.line, defect.quote, defect.removed) if file and defect.line else None
    return at_line or locators.of_the_work()


def _locator_of_finding(finding: Finding, outcome: Outcome, locators: Locators) -> Locator | None:
    """Make a finding's locator. Returns None if it could match a different problem in a later change."""
    if finding.rule == "secret" and finding.fingerprint:
        return None  # it is known by its fingerprint
    if finding.code == Reason.RULE_ERROR:
        return None
    if finding.test:
        tests = outcome.execution.tests if outcome.execution else None
        is_whole_suite = tests is not None and finding.test.id == tests.command
        return None if is_whole_suite else locators.of_the_work()
    file = locators.file(finding.path)
    if not file:
        return locators.of_the_work() if finding.path and finding.id else None
    if finding.line and finding.rule != "secret":
        for is_removed in (False, True):
            locator = file.locator_at(finding.line, finding.quote, is_removed)
            if locator and _is_quoted(locator.code, finding.quote):
                return locator
    return Locator(path=file.path, file=file.digest)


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
        if finding.locator or (finding.is_secret_block and finding.fingerprint):
            is_private = finding.test is not None and finding.test.private
            yield Waiver(
                id=finding.id,
                rule=finding.rule,
                path=finding.path,
                words="" if is_private else one_line(finding.message, MAX_WORDS_CHARS),
                locator=finding.locator,
                who=who,
                reason=reason,
            )


def _of_defects(outcome: Outcome, who: str, reason: str) -> Iterator[Waiver]:
    unmet = [one_line(one.text, MAX_WORDS_CHARS) for one in outcome.requirements() if not one.met]
    is_withheld = any(round_.words_withheld for round_ in outcome.rounds)
    for defect in outcome.defects():
        if defect.locator:
            yield Waiver(
                id=defect.id,
                path=defect.path,
                words="" if is_withheld else one_line(defect.issue, MAX_WORDS_CHARS),
                script=defect.script_hash,
                unmet=unmet[:_MAX_REQUIREMENTS],
                locator=defect.locator,
                who=who,
                reason=reason,
            )


def notes_on_waivers(waivers: Sequence[Waiver]) -> list[str]:
    """Write the notes that say who accepted how many problems earlier, and why.

    The notes may be public, so they name no defect.
    """
    counts = Counter((waiver.who, waiver.reason) for waiver in waivers)
    return [
        f"{plural(count, 'problem')} accepted earlier, by {who}: {reason}"
        for (who, reason), count in counts.items()
    ]
