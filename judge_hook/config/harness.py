from typing import Annotated

from pydantic import Field

from judge_hook.config.table import Table


class CalibrationConfig(Table):
    """The `[calibration]` table: the limits that a model must meet on the anchors.

    Each limit applies to the good and the bad anchors separately, so a judge that always gives the same
    verdict cannot pass.
    """

    anchors: str | None = None  # a file of the project's own, added to the built-in ones
    max_wrong: Annotated[float, Field(ge=0, lt=0.5)] = 0.1
    min_right: Annotated[float, Field(gt=0, le=1)] = 0.6
    max_drift: Annotated[float, Field(ge=0, le=4)] = 0.5
