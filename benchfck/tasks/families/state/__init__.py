"""T1: what is on the tape after a number of steps?"""
