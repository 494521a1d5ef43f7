"""One loader for each file format. Each gives sheets of untyped cells."""
