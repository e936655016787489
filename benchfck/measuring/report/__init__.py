"""Summaries of scored runs: the numbers, and the files and page that present them."""
