"""The `[budget]` table, which caps what the judging of one change may cost."""

from typing import Annotated

from pydantic import Field

from judge_hook.config.table import Table


class BudgetConfig(Table):
    """The most that one run may spend on models. Without either key there is no cap."""

    dollars: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    tokens: Annotated[int, Field(gt=0)] | None = None  # sent and received together
