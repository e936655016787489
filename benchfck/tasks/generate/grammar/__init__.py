"""Growing a program from a grammar: the spec, its rules, the outline that meets the dials, the statements."""
