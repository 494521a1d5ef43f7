"""/sample: a workbook to try the commands on."""

from core.chat import Button, File, Reply, Text, UserError
from core.runs import Context
from skills.sample._orders import orders_sheet

_NAME = "sales.xlsx"


def run(ctx: Context) -> Reply:
    if ctx.rest.strip():
        raise UserError(f"I can't follow “{ctx.rest.strip()}”. Send /sample alone.")
    sheet = orders_sheet()
    path = ctx.artifacts.write_workbook(_NAME, [sheet])
    text = (
        f"Here is {_NAME}: {sheet.row_count:,} made-up orders, with a few things to find.\n"
        "Try /analyze, then /pivot Profit by Region or /chart Revenue by month."
    )
    return Reply([Text(text), File(path, role="current"), Button("Analyse it", f"/analyze {_NAME}")])
