"""A document as one self-contained page, with no script and nothing fetched."""

from judge_hook.render.html.page import as_html

__all__ = ["as_html"]
