"""T2: which expression equals the program on every input?"""
