"""An answer that is worked out, but not yet drawn or saved."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.sheets.charts import ChartSpec
from core.sheets.operations._task import Outcome
from core.sheets.writing import Sheet


@dataclass(frozen=True)
class Plot:
    subject: str
    spec: ChartSpec | None
    sheets: Sequence[Sheet]
    """The first holds what the chart shows, if there is one."""
    outcome: Outcome
