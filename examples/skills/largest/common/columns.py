from core.chat import UserError


def numeric_column(table, typed):
    numeric = [column for column in table.columns if column.numeric]
    for column in numeric:
        if column.name.casefold() == typed.casefold():
            return column
    raise UserError(f"Name one of these columns: {', '.join(column.name for column in numeric)}.")
