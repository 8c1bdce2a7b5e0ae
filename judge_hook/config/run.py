"""The `[run]` table, which lets Judge run the change in a sandbox."""

from typing import Annotated

from pydantic import Field, field_validator

from judge_hook.config.table import Table


class RunConfig(Table):
    """How the project's tests are run, and what they need besides the committed files."""

    test: str | None = None
    setup: str | None = None  # installs the dependencies; only the Action runs it
    required: bool = False  # escalate where nothing can be run
    paths: list[str] = []  # further files in the work tree that git does not track
    env: dict[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], str] = {}

    @field_validator("paths")
    @classmethod
    def _stay_inside(cls, paths: list[str]) -> list[str]:
        for path in paths:
            parts = path.lower().split("/")
            if path.startswith(("/", "~")) or ".." in parts or ".git" in parts:
                raise ValueError(
                    f"{path!r} is not among the repository's files; "
                    "open a folder outside it with `git config --global --add judge.runPath FOLDER`"
                )
        return paths


def tests_seconds(hook_seconds: float) -> float:
    """The share of the hook's time limit that all runs of the tests get together."""
    return 0.4 * hook_seconds
