"""Editing a CSV as text: only what an edit touches changes, in the file's own dialect."""
