"""How a sheet looks: styles, widths, frozen panes, conditional formats and charts."""
