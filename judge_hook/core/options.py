"""What a user chose on the command line, as plain data for the layers below `cli/`."""

from collections.abc import Sequence
from typing import NamedTuple


class Options(NamedTuple):
    task: str | None = None
    task_file: str | None = None
    acceptance: Sequence[str] | None = None
    task_id: str | None = None
    model: str | None = None
    local: bool = False
    rubric: str | None = None
    config: str | None = None
    no_cache: bool = False
    format: str = "text"
