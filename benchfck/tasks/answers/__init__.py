"""What the families share to read and score a reply."""
