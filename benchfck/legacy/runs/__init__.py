"""Earlier parsers and policies."""
