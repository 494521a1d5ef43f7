"""Edits that move cells or sheets, and the following of everything that points at them."""
