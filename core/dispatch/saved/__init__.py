"""Saved commands: an answer's steps, kept as a Skillpack with no code and replayed with no model."""
