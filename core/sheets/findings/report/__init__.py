"""An analysis as a reply, as a workbook and as JSON."""
