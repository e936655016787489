"""The machine: its programs, the plain stepper that defines it, and the tuned paths that must match it."""
