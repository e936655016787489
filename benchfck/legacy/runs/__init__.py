"""Earlier parsers and summaries of a run."""
