"""What the padded suites add to a build: padding, gates on the tape, twins and T2's search."""
