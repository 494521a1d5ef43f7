"""The app's slash commands: which there are, how they are spelled, and registering them."""
