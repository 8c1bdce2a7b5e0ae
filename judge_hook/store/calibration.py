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


class StoredCalibration(Record):
    schema_version: Literal[1] = 1
    model: Masked
    timestamp: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    passed: bool
    last_passed: AwareDatetime | None = None  # of a failure: its replies are in doubt from then on
    summary: Masked
    judge_prompt_version: str
    rubric_version: str


class Standing(NamedTuple):
    """What the stored calibrations say of some models."""

    drifting: bool = False  # one of them has failed
    notes: Sequence[str] = ()
    uncalibrated: frozenset[str] = frozenset()  # those that have never been tried


class Calibrations:
    """Those under one rubric, named as in the config: a draft rubric's failure says nothing of another."""

    def __init__(self, folder: Path, rubric: str, elsewhere: Iterable[StoredCalibration] = ()) -> None:
        """Results from `elsewhere` outrank the folder's."""
        self._elsewhere = {one.model: one for one in elsewhere}
        self.folder, self._rubric = folder / "calibration", rubric.removeprefix("./")

    def _path(self, model: str) -> Path:
        return self.folder / f"{hash_of(mask(model), self._rubric)[:16]}.json"

    def save(self, calibration: StoredCalibration) -> None:
        write_atomically(self._path(calibration.model), calibration.model_dump_json(indent=2).encode())

    def load(self, model: str) -> StoredCalibration | None:
        """`model` is the name that a round records. Raises JudgeError if the file is damaged."""
        if known := self._elsewhere.get(mask(model)):
            return known
        try:
            data = self._path(model).read_bytes()
            return StoredCalibration.model_validate_json(data)
        except FileNotFoundError:
            return None
        except (OSError, ValidationError):
            raise JudgeError(f"the calibration of {model} cannot be read; `calibrate` renews it") from None

    def standing(self, models: Iterable[str]) -> Standing:
        """A damaged file counts as a failure, since it may have held one."""
        drifting, notes, uncalibrated = False, [], set()
        for model in dict.fromkeys(models):
            try:
                stored = self.load(model)
            except JudgeError as error:
                drifting = True
                notes.append(str(error))
                continue
            if not stored:
                uncalibrated.add(model)
            elif not stored.passed:
                drifting = True
                notes.append(
                    f"{model} failed its calibration on {stored.timestamp:%Y-%m-%d}: {stored.summary}. "
                    "Name another model, or let `calibrate` try this one again"
                )
            elif (age := datetime.now(UTC) - stored.timestamp) > FRESH_FOR:
                notes.append(f"the calibration of {model} is {age.days} days old; `calibrate` renews it")
        return Standing(drifting, notes, frozenset(uncalibrated))
