"""Put a ledger into a post as an HTML comment, and read it back."""

import base64
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import ValidationError

from judge_hook.core.reasons import explanation_of, is_judges_reject
from judge_hook.github.state.excerpts import shortened
from judge_hook.github.state.ledger import (
    DRIFT,
    OUTAGE,
    BranchLedger,
    DriftLedger,
    Entry,
    IssueLedger,
    Ledger,
    OutageLedger,
    PullLedger,
    VerdictLedger,
)

MAX_CHARS = 24_000
OUTAGE_TITLE = "Judge cannot get a verdict from its model"
DRIFT_TITLE = "Judge: a model fails its calibration"
REVIEW_TITLE = "Judge: review "  # followed by the branch
_MARK = "<!-- judge-hook:ledger "
_MAX_UNPACKED_BYTES = 32 * 2**20
_LIST_LENGTHS = (100, 30, 10, 3, 0)  # tried in turn, until the outcome fits

SomeLedger = TypeVar("SomeLedger", bound=Ledger)


def pack(ledger: Ledger) -> str:
    """The ledger as an HTML comment, to stand first in a post. Details are left out until it fits."""
    for candidate in _ever_smaller(ledger):
        compressed = zlib.compress(candidate.model_dump_json().encode(), 9)
        packed = base64.b64encode(compressed).decode()
        if len(packed) <= MAX_CHARS:
            break
    return f"{_MARK}{packed} -->"


def _ever_smaller(ledger: Ledger) -> Iterator[Ledger]:
    """Yield the ledger and then ever smaller copies of it, for `pack` to take the first that fits.

    The outcome is cut first. The entries, on which decisions rest, always stay.
    """
    yield ledger
    if not isinstance(ledger, VerdictLedger):
        return
    if ledger.outcome:
        for length in _LIST_LENGTHS:
            yield ledger.model_copy(update={"outcome": shortened(ledger.outcome, length)})
    yield ledger.model_copy(update={"outcome": None})
    accepts = ledger.accepts
    while accepts:
        accepts = accepts[1:]
        yield ledger.model_copy(update={"outcome": None, "accepts": accepts})
    entries = [_with_fixed_reasons(entry) for entry in ledger.entries]
    yield ledger.model_copy(update={"outcome": None, "accepts": [], "entries": entries})


def _with_fixed_reasons(entry: Entry) -> Entry:
    """A copy of an entry with only the built-in reasons. Those that a config names can be of any length."""
    reasons = [code for code in entry.reasons if explanation_of(code) or is_judges_reject(code)]
    return entry.model_copy(update={"reasons": reasons})


def has_ledger(body: str) -> bool:
    """Whether a post starts with a ledger. Further down, it may be a forgery that another bot repeats."""
    return body.startswith(_MARK)


def unpack_pull(body: str) -> PullLedger:
    """Read the ledger of a pull request from Judge's comment."""
    return _validated(PullLedger, _fields_in(body) or {"damaged": True})


def unpack_issue(body: str, title: str) -> IssueLedger:
    """Read the ledger of one of Judge's issues. If it is unreadable, the title tells its kind."""
    fields = _fields_in(body)
    if not isinstance(fields.get("topic"), str):
        fields = {"topic": _topic_of(title), "damaged": True}
    if fields["topic"] == OUTAGE:
        return _validated(OutageLedger, fields)
    if fields["topic"] == DRIFT:
        return _validated(DriftLedger, fields)
    return _validated(BranchLedger, fields)


def _topic_of(title: str) -> str:
    known = {OUTAGE_TITLE: OUTAGE, DRIFT_TITLE: DRIFT}
    return known.get(title, f"branch {title.removeprefix(REVIEW_TITLE)}")


def _fields_in(body: str) -> dict[str, Any]:
    """Decode the ledger's JSON object from a post. Returns an empty one if it cannot be read."""
    found = re.match(rf"{_MARK}(\S+) -->", body)
    if not found:
        return {}
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(found[1]), _MAX_UNPACKED_BYTES)
        fields = json.loads(data)
    except (ValueError, RecursionError, zlib.error):
        return {}
    return fields if isinstance(fields, dict) else {}


def _validated(kind: type[SomeLedger], fields: dict[str, Any]) -> SomeLedger:
    """Build a ledger from the fields that are valid, so that one bad field does not lose the decisions."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        places = [problem["loc"] for problem in error.errors()]
    invalid = {str(place[0]) for place in places}
    kept = {name: value for name, value in fields.items() if name not in invalid}
    bad_entries = [int(place[1]) for place in places if place[0] == "entries" and len(place) > 1]
    if bad_entries:
        # A decision on a lost entry would pass for one on the entry before it.
        kept["entries"] = fields["entries"][max(bad_entries) + 1 :]
    kept["damaged"] = bool(invalid & {"entries", "dismissals", "pushes", "failures"})
    return kind.model_validate(kept)
