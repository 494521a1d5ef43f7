"""The bot's side of child processes: starting them, serving them and checking what they return."""
