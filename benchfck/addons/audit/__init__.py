"""Checking a frozen suite: its keys, its thresholds, its secrecy and its overlap with another."""
