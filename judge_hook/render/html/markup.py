"""Build HTML so that only `tag` can make markup, and any other string is shown as text."""

from collections.abc import Iterable
from html import escape

from judge_hook.core.text import printable
from judge_hook.secrets.masking import mask


class Html:
    """Markup that is safe to put on the page as it is."""

    __slots__ = ("source",)

    def __init__(self, source: str) -> None:
        self.source = source


Content = Html | str | Iterable["Content"] | None


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Html:
    """Make an element.

    `name` may carry classes, as in `div.card.half`. In an attribute's name, `_` stands for `-`.
    """
    name, *classes = name.split(".")
    given = {"class": " ".join(classes) or None} | attributes
    listed = "".join(_attribute(key, value) for key, value in given.items() if value is not None)
    end = "" if name in ("input", "meta") else f"{_source(content)}</{name}>"
    return Html(f"<{name}{listed}>{end}")


def prose(text: str) -> list[Content]:
    """Show what stands between backticks as code."""
    if text.count("`") % 2 or "``" in text:
        return [text]
    pieces = mask(text).split("`")  # masked first, since a backtick may stand inside a secret
    return [tag("code", piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _source(content: Content) -> str:
    if isinstance(content, Html):
        return content.source
    if isinstance(content, str):
        lines = mask(content).replace("\r\n", "\n").split("\n")
        return escape("\n".join(map(printable, lines)))
    return "".join(map(_source, content or ()))


def _attribute(key: str, value: str | float) -> str:
    text = escape(value) if isinstance(value, str) else f"{round(value, 2):g}"
    return f' {key.replace("_", "-")}="{text}"'
