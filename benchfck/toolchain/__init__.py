"""One program at every level: the IR, the passes, the encodings, and the machine that runs them."""
