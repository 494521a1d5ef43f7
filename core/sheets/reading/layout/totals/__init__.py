"""Finds the rows that repeat what other rows hold, and what each is made of."""
