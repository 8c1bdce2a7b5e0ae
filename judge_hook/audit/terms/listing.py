"""What `kg` prints: the terms in a text, or all terms."""

import json

from judge_hook.audit.terms.naming import Terms
from judge_hook.audit.terms.thesaurus import Term
from judge_hook.core.text import printable
from judge_hook.secrets.masking import mask


def describe_matches(terms: Terms, text: str, as_json: bool) -> str:
    """List the terms in a text, with their places."""
    text = mask(text)
    matches = list(terms.thesaurus_for(text).find(text))
    if as_json:
        listed = [_fields(match.term) | {"position": [match.start, match.end]} for match in matches]
        return json.dumps({"text": text, "matches": listed, "count": len(listed)}, indent=2)
    lines = [printable(f"{start:>5}  {text[start:end]} -> {term.label}") for term, start, end in matches]
    return "\n".join(lines) or "no terms found"


def describe_thesaurus(terms: Terms, limit: int | None, as_json: bool) -> str:
    """List the first terms, or all of them, by concept and topic."""
    known = list(terms.thesaurus_for(None))
    if as_json:
        listed = [{"id": number} | _fields(term) for number, term in enumerate(known[:limit], 1)]
        return json.dumps({"terms": listed, "total_count": len(known)}, indent=2)
    texts_by_label: dict[str, list[str]] = {}
    for term in known[:limit]:
        texts_by_label.setdefault(term.label, []).append(term.text)
    lines = []
    for label, texts in texts_by_label.items():
        lines += [label, f"  {', '.join(texts)}"]
    return "\n".join(map(printable, lines))


def _fields(term: Term) -> dict[str, object]:
    """Return a term's JSON fields: those that terraphim-cli prints, and the topic."""
    return {"term": term.text, "normalized": term.concept, "topic": term.topic or None}
