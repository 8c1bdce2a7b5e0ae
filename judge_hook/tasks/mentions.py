"""Find the files that a text names as its plan, and tell them from files that it asks to write.

This module loads only the standard library, since an agent's start hook uses it.
"""

import re
from typing import NamedTuple

MAX_PLANS = 10
PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".org", ".pdf", ".docx")
_SPEC_SUFFIXES = (".yaml", ".yml", ".json", ".feature", ".proto", ".graphql")
_CONTEXT_CHARS = 120

_URL = r"\b[a-z]{2,10}://\S+"
_END = r"\.(?:" + "|".join(suffix[1:] for suffix in (*PROSE_SUFFIXES, *_SPEC_SUFFIXES)) + ")"
# A name with spaces needs quotes. Chinese has no spaces, so there a name ends with the script.
_NAME = (
    rf"(?P<at>@)?(?:[`\"](?P<quoted>\w[\w ./-]{{0,200}}?{_END})[`\"]"
    rf"|(?<![\w./\\~-])(?P<bare>(?:[a-z]:)?[\w./\\~-]{{1,300}}{_END})(?![a-z0-9_/-]|\.[a-z0-9]))"
)
_CHINESE_CUE = r"按照|根据|依照|参照|实现|执行|完成|创建|新建|编写|更新|修改|删除"
_CLAUSE_END = r"[.!?;](?:\s|$)|[。！？；\n]"
_PLAN_WORD = r"plan|spec|specification|design|rfc|prd|adr|proposal|roadmap"
_PLAN_NAME = rf"(?<![a-z])(?:{_PLAN_WORD}|task|todo)s?(?![a-z])|requirements\.md|计划|方案|需求|设计"
_PART = rf"(?:steps?|phases?|parts?|sections?|items?|tasks?|milestones?|stages?|rest|(?:{_PLAN_WORD})s?)"
# These stand right before the name.
_FOLLOWS = (
    r"(?:\b(?:implement(?:s|ed|ing)?|follow(?:s|ed|ing)?|execute[sd]?|carry out|according to|per)"
    r"(?: (?:the|this|all of|everything in|what is in))?"
    r"|\b(?:described|specified|outlined|planned|laid out|set out) (?:in|by)"
    rf"|\b{_PART}(?: [\w.,-]+){{0,3}} (?:of|in|from|at)"
    rf"|\b(?:{_PLAN_WORD}):?"
    r"|按照|根据|依照|参照|实现|执行|完成)[\s:(\[*'\"`]*$"
)
_WRITES = (
    r"\b(?:add|append|create|delete|document|draft|drop|edit|fix|generate|list|mark|mention|move|note|put"
    r"|record|remove|rename|reword|rewrite|save|summari[sz]e|tick|translate|update|write)(?:e?s|e?d)?\b"
    r"|\b(?:wrote|new)\b|创建|新建|编写|更新|修改|删除"
)
_ORDERS = r"\b(?:implement|follow|execute|according|per|described|specified|outlined)|按照|根据|依照|参照"
_NEXT_ACTION = r",|\b(?:and|then|but)\b|\("


class Mention(NamedTuple):
    """A file that a text names."""

    name: str  # as written, with forward slashes
    is_followed: bool  # the work is to do what it says, so it cannot be judged in full without it
    is_written: bool  # the work is to create or edit it


def mentions_in(text: str) -> list[Mention]:
    """List the files that may be a plan for this text's work, each once."""
    lowered = text.lower()
    if not any(suffix in lowered for suffix in (*PROSE_SUFFIXES, *_SPEC_SUFFIXES)):
        return []
    text = re.sub(_CHINESE_CUE, r"\g<0> ", re.sub(_URL, " ", text))
    found: dict[str, Mention] = {}
    for match in re.finditer(_NAME, text, re.I):
        before = text[max(match.start() - _CONTEXT_CHARS, 0) : match.start()]
        mention = _mention(match, before)
        if not mention:
            continue
        earlier = found.get(mention.name, mention)
        found[mention.name] = Mention(
            mention.name,
            is_followed=earlier.is_followed or mention.is_followed,
            is_written=earlier.is_written or mention.is_written,
        )
    return [mention for mention in found.values() if mention.is_followed or _may_be_plan(mention)]


def _mention(match: re.Match[str], before: str) -> Mention | None:
    name = (match["quoted"] or match["bare"]).replace("\\", "/").removeprefix("./")
    # A commit message wraps its lines anywhere.
    is_cued = bool(re.search(_FOLLOWS, " ".join(before.split()), re.I))
    action = re.split(_NEXT_ACTION, re.split(_CLAUSE_END, before)[-1])[-1]
    is_written = bool(re.search(_WRITES, action, re.I)) and not (is_cued and re.search(_ORDERS, action, re.I))
    if name.lower().endswith(PROSE_SUFFIXES):
        return Mention(name, (is_cued or bool(match["at"])) and not is_written, is_written)
    # "Implement config.json" more often asks for the file than points to it.
    if is_cued and (match["at"] or re.search(f"{_PLAN_NAME}|openapi|swagger", name, re.I)):
        return Mention(name, not is_written, is_written)
    return None


def _may_be_plan(mention: Mention) -> bool:
    """Whether the name alone says that the file is worth reading, as docs/plans/totals.md does."""
    return bool(re.search(_PLAN_NAME, mention.name, re.I))
