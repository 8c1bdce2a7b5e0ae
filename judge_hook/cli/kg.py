from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judge_hook.audit.terms.naming import Terms
    from judge_hook.audit.terms.thesaurus import Term, Thesaurus


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    find = actions.add_parser("find", help="show the terms in a text")
    find.add_argument("text", nargs="+", metavar="TEXT", help="or - for standard input")
    thesaurus = actions.add_parser("thesaurus", help="list the terms")
    thesaurus.add_argument("--limit", type=int, metavar="N", help="only the first N")
    for action in (find, thesaurus):
        action.add_argument("--config", metavar="PATH", help="instead of .judge.toml")
        action.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: Namespace) -> int:
    import json
    import sys

    from judge_hook.core.errors import JudgeError
    from judge_hook.core.text import decode, printable
    from judge_hook.secrets.masking import mask

    terms = load_terms(arguments.config)
    if arguments.action == "find":
        text = mask(decode(sys.stdin.buffer.read()) if arguments.text == ["-"] else " ".join(arguments.text))
        document, lines = _find(text, terms.thesaurus_for(text))
    elif (arguments.limit or 0) < 0:
        raise JudgeError("--limit cannot be negative")
    else:
        document, lines = _list(list(terms.thesaurus_for(None)), arguments.limit)
    print(json.dumps(document, indent=2) if arguments.format == "json" else "\n".join(map(printable, lines)))
    return 0


def load_terms(config_path: str | None) -> "Terms":
    from judge_hook.setup import find_repository, load_setup

    return load_setup(find_repository(), config_path=config_path).terms


def _find(text: str, thesaurus: "Thesaurus") -> tuple[object, list[str]]:
    found = list(thesaurus.find(text))
    matches = [_fields(term) | {"position": [start, end]} for term, start, end in found]
    lines = [f"{start:>5}  {text[start:end]} -> {term.label}" for term, start, end in found]
    return {"text": text, "matches": matches, "count": len(matches)}, lines or ["no terms found"]


def _list(terms: list["Term"], limit: int | None) -> tuple[object, list[str]]:
    groups: dict[str, list[str]] = {}
    for term in terms[:limit]:
        groups.setdefault(term.label, []).append(term.text)
    listed = [{"id": number} | _fields(term) for number, term in enumerate(terms[:limit], 1)]
    lines = [line for label, texts in groups.items() for line in (label, f"  {', '.join(texts)}")]
    return {"terms": listed, "total_count": len(terms)}, lines


def _fields(term: "Term") -> dict[str, object]:
    return {"term": term.text, "normalized": term.concept, "topic": term.topic or None}
