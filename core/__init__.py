"""Everything that does not depend on a chat platform."""
