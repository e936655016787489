"""The typed IR: nodes, parser, type checker, printer and the interpreter that defines its meaning."""
