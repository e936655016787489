"""The frozen suite on disk: its records, and how it is rendered, written and opened."""
