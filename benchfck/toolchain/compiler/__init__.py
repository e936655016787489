"""From the IR to tape instructions: the levels between, one file a pass, and the checks between passes."""
