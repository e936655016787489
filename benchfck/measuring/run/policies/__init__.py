"""Which tasks a run asks for."""
