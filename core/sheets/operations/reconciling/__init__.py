"""Pairing two lists of amounts that share no key, such as a bank statement and the books."""
