"""Find the files that a text names as its plan, and tell them from files that it asks to write.

This module loads only the standard library, since an agent's start hook uses it.
"""

import re
from typing import NamedTuple

MAX_PLANS = 10
_DOCUMENT_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".pdf", ".docx")
_SPEC_SUFFIXES = (".yaml", ".yml", ".json", ".feature", ".proto", ".graphql")
_SUFFIXES = (*_DOCUMENT_SUFFIXES, ".txt", *_SPEC_SUFFIXES)
_CONTEXT_CHARS = 120

_URL = r"\b[a-z]{2,10}://\S+"
_END = "(?:" + "|".join(map(re.escape, _SUFFIXES)) + ")"
# Only in quotes may a name hold spaces.
_NAME = (
    rf"(?P<at>(?<!\w)@)?(?:[`\"](?P<quoted>\w[\w ./-]{{0,200}}?{_END})[`\"]"
    rf"|(?<![\w./\\~*>}}-])(?P<bare>(?:[a-z]:)?[\w./\\~-]{{1,300}}{_END})(?![a-z0-9_/-]|\.[a-z0-9]))"
)
# Chinese has no spaces, so one is put after each of these verbs.
_CHINESE_VERB = r"按照|根据|依照|参照|实现|执行|完成|创建|新建|编写|更新|修改|删除"
_PLAN_WORD = r"(?:plan|spec|specification|design|rfc|prd|adr|proposal|roadmap)"
_PLAN_NAME = (
    rf"(?<![a-z])(?:{_PLAN_WORD}|task|todo)s?(?![a-z])|requirements\.md|openapi|swagger|计划|方案|需求|设计"
)
_PART = r"(?:step|phase|part|section|item|task|milestone|stage)s?"

# The words right before a name. The first say that the file is a plan; the others need a likely name too.
_BEFORE_NAME = r"[\s:(\[\]*'\"`]*$"
_POINTS_TO_PLAN = (
    r"\b(?:described|specified|outlined|planned|laid out|set out) (?:in|by)|\baccording to"
    rf"|\b{_PART} #?\d[\w.,-]*(?: [\w.,-]+){{0,3}} (?:of|in|from)"
    rf"|\b{_PLAN_WORD}(?::|\]| in| at| from)|按照|根据|依照|参照"
)
_MAY_POINT_TO_PLAN = (
    r"\b(?:implement(?:s|ed|ing)?|follow(?:s|ed|ing)?|execute[sd]?|carry out|do|per)"
    rf"(?: (?:the|this|all of|everything in|what is in))?|\b(?:step|phase|task|rest)s? (?:of|in|from)"
    rf"|\b{_PLAN_WORD}|实现|执行|完成"
)
# After "implement SKILL.md", a noun such as "support" shows that the file is the work's subject.
_ENDS_PHRASE = r"[`\"]?(?: *(?:$|[^ a-z])| +(?:and|then|but|now|next|please|exactly|fully|to|step|phase)\b)"
_WRITES = (
    r"\b(?:add|append|creat|delet|document|draft|drop|edit|fix|generat|list|mark|mention|mov|put|record"
    r"|remov|renam|reword|rewrit|sav|summari[sz]|tick|translat|updat|writ)(?:e|e?s|ed|ing)?\b"
    r"|\b(?:wrote|new)\b|创建|新建|编写|更新|修改|删除"
)
_ORDERS = r"\b(?:implement|follow|execute|according|per\b|described|specified|outlined)|按照|根据|依照|参照"
_END_OF_ACTION = r"[.!?;,](?:\s|$)|[。！？；，(]|\n\s*(?:\n|[-*] )|\b(?:and|then|but)\b"


class Mention(NamedTuple):
    """A file that a text names."""

    name: str  # as written, with forward slashes
    is_followed: bool  # the work is to do what it says, so it cannot be judged in full without it
    is_written: bool  # the work is to create or edit it


def mentions_in(text: str) -> list[Mention]:
    """List the files that a text names and that may be the plan for its work, each once."""
    lowered = text.lower()
    if not any(suffix in lowered for suffix in _SUFFIXES):
        return []
    text = re.sub(_CHINESE_VERB, r"\g<0> ", re.sub(_URL, " ", text))
    found: dict[str, Mention] = {}
    for match in re.finditer(_NAME, text, re.I):
        before = text[max(match.start() - _CONTEXT_CHARS, 0) : match.start()]
        mention = _mention(match, before, text[match.end() : match.end() + _CONTEXT_CHARS])
        if not mention:
            continue
        earlier = found.get(mention.name, mention)
        found[mention.name] = Mention(
            mention.name,
            is_followed=earlier.is_followed or mention.is_followed,
            is_written=earlier.is_written or mention.is_written,
        )
    return [mention for mention in found.values() if mention.is_followed or _has_plans_name(mention.name)]


def _mention(match: re.Match[str], before: str, after: str) -> Mention | None:
    name = (match["quoted"] or match["bare"]).replace("\\", "/").removeprefix("./")
    lead_in = " ".join(before.split())  # a commit message wraps its lines anywhere
    is_cued = _is_cued(name, lead_in, after)
    is_spec = name.lower().endswith(_SPEC_SUFFIXES)
    if is_spec and not (is_cued and (match["at"] or _has_plans_name(name))):
        return None
    action = re.split(_END_OF_ACTION, before)[-1]
    is_ordered = is_cued and re.search(_ORDERS, action, re.I)
    is_written = not is_ordered and bool(re.search(_WRITES, action, re.I))
    return Mention(name, (is_cued or bool(match["at"])) and not is_written, is_written)


def _is_cued(name: str, before: str, after: str) -> bool:
    """Whether the words around a name say that the work follows this file."""
    if re.search(f"(?:{_POINTS_TO_PLAN}){_BEFORE_NAME}", before, re.I):
        return True
    if not re.search(f"(?:{_MAY_POINT_TO_PLAN}){_BEFORE_NAME}", before, re.I):
        return False
    if _has_plans_name(name):
        return True
    return name.lower().endswith(_DOCUMENT_SUFFIXES) and bool(re.match(_ENDS_PHRASE, after, re.I))


def _has_plans_name(name: str) -> bool:
    """Whether a file's path looks like that of a plan or a spec, as docs/plans/totals.md does."""
    return bool(re.search(_PLAN_NAME, name, re.I))
