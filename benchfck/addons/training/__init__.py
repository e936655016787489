"""Endless tasks, rewards and a curriculum, for people who train models."""
