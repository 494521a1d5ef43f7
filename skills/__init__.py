"""The built-in Skillpacks, one folder each."""
