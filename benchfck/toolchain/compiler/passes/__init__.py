"""Each pass is one pure function of a program and a `Context`."""
