"""Charts and tables: plain data, and the files that each becomes. The page and `--figures` share them."""
