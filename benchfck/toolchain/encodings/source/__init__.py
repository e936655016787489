"""Encodings above the tape, such as Python or C.

Printing rewrites what the language lacks (fitting.py), goes from the IR to terms (to_terms.py), adds `% 256`
where it is needed (wrapping.py) and fills in the spec's forms (term_printer.py). Reading takes the same steps
backwards, with grammar.py and to_program.py.
"""
