"""The rules of earlier releases, which only their stored files need. Importing this registers them."""

from benchfck.legacy import reports, runs

__all__ = ["reports", "runs"]
