"""A study: many models and settings on one frozen suite, from one file."""
