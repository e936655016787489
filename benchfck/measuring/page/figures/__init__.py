"""The plots. Only this package loads matplotlib."""
