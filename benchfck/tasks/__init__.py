"""From a spec to a frozen suite."""
