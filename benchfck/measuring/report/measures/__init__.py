"""Each table of a report, computed from a run's rows."""
