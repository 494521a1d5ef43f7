"""Results as files that a chat will accept."""
