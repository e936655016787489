"""Worked solutions: a run of the program, line by line, as the prompt writes it."""
