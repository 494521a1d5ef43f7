"""The next periods of a figure, with a range that its own past has earned."""
