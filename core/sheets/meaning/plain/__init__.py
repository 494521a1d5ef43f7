"""The plain reading: what each column is, how each figure adds up, and which of them lead."""
