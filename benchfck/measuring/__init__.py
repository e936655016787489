"""From a frozen suite to a number."""
