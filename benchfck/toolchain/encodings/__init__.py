"""One TOML declaration, to a printer, a parser and a legend."""
