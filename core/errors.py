"""The one family of errors that people are shown."""

__all__ = ["UserError"]


class UserError(Exception):
    """Its message says what happened and what to do, and is sent to the user as it is."""
