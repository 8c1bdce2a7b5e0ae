"""Each model's last calibration, a file each, and what it means for that model's verdicts."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, Field, ValidationError

from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Masked, Record
from judge_hook.secrets.masking import mask
from judge_hook.store.files import write_atomically

FRESH_FOR = timedelta(days=7)
_RENEW = "`calibrate` renews it"


class StoredCalibration(Record):
    """The result of trying one model on the anchors."""

    schema_version: Literal[1] = 1
    model: Masked
    timestamp: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    passed: bool
    last_passed: AwareDatetime | None = None  # of a failure: its replies are in doubt from then on
    summary: Masked
    judge_prompt_version: str
    rubric_version: str


class Standing(NamedTuple):
    """The calibration status of some models: whether any has failed, and which are uncalibrated."""

    drifting: bool = False  # one of them has failed
    notes: Sequence[str] = ()
    uncalibrated: frozenset[str] = frozenset()  # never tried, or passed only under other prompts


class Calibrations:
    """The stored calibrations under one rubric, as the config names it.

    A pass counts only under the `prompt_version` that it was earned with. A failure stands
    under any. Results from `elsewhere` outrank those in the store.
    """

    def __init__(
        self, store: Path, rubric: str, prompt_version: str, elsewhere: Iterable[StoredCalibration] = ()
    ) -> None:
        self.folder = store / "calibration"
        self._store = store
        self._rubric = rubric.removeprefix("./")
        self._prompt_version = prompt_version
        self._elsewhere = {calibration.model: calibration for calibration in elsewhere}

    def including(self, elsewhere: Iterable[StoredCalibration]) -> "Calibrations":
        """Return a copy in which the results from `elsewhere` take precedence over the stored ones."""
        return Calibrations(self._store, self._rubric, self._prompt_version, elsewhere)

    def save(self, calibration: StoredCalibration) -> None:
        """Store a result in place of its model's last one."""
        write_atomically(self._path(calibration.model), calibration.model_dump_json(indent=2).encode())

    def load(self, model: str) -> StoredCalibration | None:
        """Return a model's last result, by the name that a round records.

        Raises JudgeError if the file is damaged.
        """
        if mask(model) in self._elsewhere:
            return self._elsewhere[mask(model)]
        try:
            data = self._path(model).read_bytes()
            return StoredCalibration.model_validate_json(data)
        except FileNotFoundError:
            return None
        except (OSError, ValidationError):
            raise JudgeError(f"the calibration of {model} cannot be read; {_RENEW}") from None

    def standing(self, models: Iterable[str]) -> Standing:
        """Say whether these models' verdicts count, and what the user should know."""
        standings = [self._standing_of(model) for model in dict.fromkeys(models)]
        return Standing(
            drifting=any(standing.drifting for standing in standings),
            notes=[note for standing in standings for note in standing.notes],
            uncalibrated=frozenset(model for standing in standings for model in standing.uncalibrated),
        )

    def _standing_of(self, model: str) -> Standing:
        try:
            stored = self.load(model)
        except JudgeError as error:  # the file may have held a failure
            return Standing(drifting=True, notes=[str(error)])
        if stored is None:
            return Standing(uncalibrated=frozenset({model}))
        if not stored.passed:
            note = (
                f"{model} failed its calibration on {stored.timestamp:%Y-%m-%d}: {stored.summary}. "
                "Name another model, or let `calibrate` try this one again"
            )
            return Standing(drifting=True, notes=[note])
        if stored.judge_prompt_version != self._prompt_version:
            note = f"{model} passed its calibration under other prompts, so that no longer counts; {_RENEW}"
            return Standing(notes=[note], uncalibrated=frozenset({model}))
        age = datetime.now(UTC) - stored.timestamp
        if age > FRESH_FOR:
            return Standing(notes=[f"the calibration of {model} is {age.days} days old; {_RENEW}"])
        return Standing()

    def _path(self, model: str) -> Path:
        return self.folder / f"{hash_of(mask(model), self._rubric)[:16]}.json"
