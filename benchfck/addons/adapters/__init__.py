"""Suites inside other evaluation tools. Each hands its replies to the one scorer."""
