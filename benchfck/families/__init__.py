"""The kinds of question. Each is one folder, and one line of `registry.py`.

In a family's folder, `answer.py` reads and judges replies, and `questions.py` draws questions and works out
their keys. Scoring loads only the first, so it never needs the compiler or the VM.
"""
