"""A written algorithm: its holes, and the parameters that are solved for to meet the dials."""
