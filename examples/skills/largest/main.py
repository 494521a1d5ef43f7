from common.columns import numeric_column

from core.chat import File, Reply, Table, Text, UserError
from core.sheets.writing import Sheet, format_number


def run(ctx):
    table = ctx.tables.main
    column = numeric_column(table, ctx.rest)
    top = ctx.config["top"]
    if not isinstance(top, int) or top < 1:
        raise UserError("top must be a whole number, such as top=10.")

    result = ctx.tables.query(f"SELECT * FROM data ORDER BY {column.sql} DESC NULLS LAST LIMIT ?", [top])
    ctx.events.emit("ranked", column=column.name, rows=result.row_count)
    position = result.columns.index(column.name)
    rows = [(row[0], format_number(row[position], column)) for row in result.rows]
    sheet = Sheet.of("Largest", result, like=table)
    return Reply(
        [
            Text(f"The {len(rows)} largest by {column.name} in {table.file}", "bold"),
            Table([result.columns[0], column.name], rows),
            Text((ctx.resources / "reminder.txt").read_text(encoding="utf-8").strip(), "note"),
            File(ctx.artifacts.write_workbook(ctx.config["workbook"], [sheet], source=table.file)),
        ],
        data={"largest": [row[position] for row in result.rows]},
    )
