"""Models at run time: propose spellings for each word, then choose among them in context."""
