"""The commands with which admins see and steer the bot in all its chats."""
