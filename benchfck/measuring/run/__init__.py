"""Runs: getting replies to a frozen suite, storing them, scoring them and tracing the scores."""
