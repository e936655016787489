"""Multiple choice. Its questions come from the user's file."""
