"""A generated table of formulas, on which Slashsheet's results are compared with LibreOffice's."""

from tests.support.formula_table._cases import Case, everyday, generated
from tests.support.formula_table._composed import composed
from tests.support.formula_table._running import Everything, agree, as_listed, data_file, proven_by, try_cases

__all__ = [
    "Case",
    "Everything",
    "agree",
    "as_listed",
    "composed",
    "data_file",
    "everyday",
    "generated",
    "proven_by",
    "try_cases",
]
