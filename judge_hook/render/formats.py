"""The formats of `--format`, other than the terminal's. Imports no library until one is used."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judge_hook.core.records import Outcome

FORMATS = ("text", "json", "markdown", "sarif")


def render(name: str, outcomes: Sequence["Outcome"]) -> str:
    """Write the outcomes as one document. A push of several refs has several outcomes."""
    if name == "markdown":
        from judge_hook.render.markdown import markdown

        return "\n\n".join(map(markdown, outcomes))
    if name == "sarif":
        from judge_hook.render.sarif import sarif

        return sarif(outcomes)
    documents = [outcome.model_dump_json(indent=2) for outcome in outcomes]
    return documents[0] if len(documents) == 1 else f"[{','.join(documents)}]"
