"""Judge: a quality gate for work that coding agents say is finished."""

# Nothing is imported here, not even `typing`: the import path is not yet safe (see `__main__`).
TYPE_CHECKING = False

__version__ = "0.2.0"
__all__ = ["Case", "Finding", "JudgeError", "Outcome", "Round", "judge"]

if TYPE_CHECKING:
    from judge_hook.core.errors import JudgeError
    from judge_hook.core.records import Case, Finding, Outcome, Round
    from judge_hook.gate import judge


def __getattr__(name: str) -> object:
    # Lazy, so that `--help` and an empty push load no library.
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"judge": "gate", "JudgeError": "core.errors"}.get(name, "core.records")
    return getattr(import_module(f"{__name__}.{module}"), name)
