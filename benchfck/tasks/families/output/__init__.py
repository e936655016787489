"""T4: what does the program print on this input?"""
