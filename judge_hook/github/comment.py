"""What people read: the comment on a pull request, an issue's text, the job's summary."""

from judge_hook.core.records import Outcome
from judge_hook.core.text import plural
from judge_hook.github.decisions import Talk
from judge_hook.github.ledger import MAX_CHARS, MODEL_FAULTS
from judge_hook.render.markdown import code, details, headline, prose

_ROOM = 65_000 - MAX_CHARS - 12_000  # a post's limit, less the ledger and the words around the details
_WAITING = {
    "draft": "It will be judged when it is ready for review.",
    "fork": "To have a model judge it, somebody with write access comments `/judge run`.",
    "no_model": "The workflow passes a key on as the input `api-key`; a fork's own run never gets it. Once "
    "the model and its key are set up, or for a fork, somebody with write access comments `/judge run`.",
    **dict.fromkeys(MODEL_FAULTS, "The next scheduled run tries again; `/judge run` does so now."),
}


def report(
    judged: Outcome, final: Outcome, site: str, talk: Talk | None = None, on_pull: bool = False
) -> str:
    """`final` is `judged` with a person's decision. With `talk`, it also says how to make one."""
    parts = [headline(final)]
    if final.verdict == "escalate":
        parts += [hint for code_, hint in _WAITING.items() if code_ in final.reasons][:1]
    if final.verdict == "reject" and final.secret_blocks():
        parts.append(
            "**Revoke the secret.** GitHub has it already, and keeps it even if you rewrite the commit."
        )
    if talk and talk.ledger.last and (refusal := talk.refusal(talk.ledger.last)):
        parts.append(f"**The last command, by {code(refusal[0])}, does not count:** {refusal[1]}.")
    if final.override:
        before = f"{headline(judged)}\n\n{details(judged, site, _ROOM)}"
        parts.append(f"<details><summary>Before this decision</summary>\n\n{before}\n\n</details>")
    else:
        parts.append(details(judged, site, _ROOM))
    if talk and (dismissed := [dismissal.id for dismissal in talk.ledger.dismissals]):
        listed = ", ".join(map(code, dismissed))
        parts.append(f"**{plural(len(dismissed), 'finding')} dismissed**, from the next judging on: {listed}")
    if talk and final.verdict != "accept":
        parts.append(_how_to_decide(judged, final, on_pull))
    return "\n\n".join([*parts, f"<sub>Commit {final.head}, run {prose(judged.run_id)}</sub>"])


def _how_to_decide(judged: Outcome, final: Outcome, on_pull: bool) -> str:
    by_review = on_pull and final.verdict == "escalate" and not {"draft", "fork"} & set(judged.reasons)
    how = "approve or request changes in a review, or comment" if by_review else "comment"
    if on_pull and final.verdict == "reject":
        how = "write a comment (a review clears no reject, whatever it says)"
    return "\n".join(
        [
            f"**To decide**, {how}:",
            "",
            "- `/judge accept REASON` or `/judge reject REASON`; it holds until the diff changes",
            "- `/judge dismiss ID REASON` to keep a wrong finding from coming back",
            "- `/judge run` to judge again",
        ]
    )


def without_defects(outcome: Outcome) -> Outcome:
    """For a public issue: a flaw in sensitive code, or the place of a secret, would be a gift to anybody."""
    sensitive = [one for one in outcome.findings if one.rule == "sensitive"]
    if not sensitive and not outcome.secret_blocks():
        return outcome
    unquoted = {"quote": "", "line": None, "commit": None, "fix": ""}
    findings = [one.model_copy(update=unquoted) for one in sensitive]
    findings += [one.model_copy(update=unquoted | {"path": None}) for one in outcome.secret_blocks()]
    rounds = [one.model_copy(update={"improvements": [], "reasoning": ""}) for one in outcome.rounds]
    note = "this issue is public and the change is sensitive, so it gives no details of defects"
    notes = list(dict.fromkeys([*outcome.notes, note]))
    return outcome.model_copy(update={"findings": findings, "rounds": rounds, "notes": notes})
