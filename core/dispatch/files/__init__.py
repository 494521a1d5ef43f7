"""A chat's files: which one is meant, who may use it, how it is read, and erasing it."""
