"""Requests and replies as files, for batches and other tools."""
