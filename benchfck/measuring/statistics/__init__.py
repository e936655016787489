"""Estimates that treat the item, not the response, as the unit of sampling."""
