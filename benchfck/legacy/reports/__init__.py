"""Earlier methods of a report."""
