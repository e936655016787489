"""The nontriviality gate: looking for a short expression, given nothing but a truth table."""
