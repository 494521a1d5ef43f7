"""Open receivables or payables, by how late they are."""
