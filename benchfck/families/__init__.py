"""Answers: their spelling, the two parsers that read them from a reply, and the one scorer."""
