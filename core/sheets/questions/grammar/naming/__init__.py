"""What each word of a question names in one table."""
