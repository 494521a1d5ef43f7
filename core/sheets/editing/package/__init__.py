"""The file as it is stored: its zip, sheets, cells, styles, tables and the text of formulas."""
