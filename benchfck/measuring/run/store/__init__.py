"""A run's files: their records, reading them and writing them."""
