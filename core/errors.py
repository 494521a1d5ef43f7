"""The one family of errors that people are shown."""

__all__ = ["UserError"]

DISK_FULL = "My server's disk is full, so I could not do this. Please tell an admin."


class UserError(Exception):
    """Its message says what happened and what to do, and is sent to the user as it is."""
