"""Suites of the user's own multiple-choice questions."""
