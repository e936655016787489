"""Encodings above the tape, such as Python or C.

Printing goes from the IR to terms (convert.py), adds `% 256` where it is needed (wrapping.py) and fills in
the spec's forms (printer.py). Reading takes the same steps backwards, starting with grammar.py.
"""
