"""Finding the faults in a workbook's formulas."""
