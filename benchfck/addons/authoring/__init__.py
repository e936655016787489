"""Help for people who write specs: starters, checks, schemas and golden files."""
