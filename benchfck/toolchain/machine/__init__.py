"""The machine: its programs, the plain stepper that defines it, and the fast engines that must match it."""
