"""From words to a Question: each word is tagged with what it names, and every one must find a use."""
