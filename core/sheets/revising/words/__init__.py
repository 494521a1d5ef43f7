"""The forms of /edit that need no model. A statement is understood whole, or not at all."""
