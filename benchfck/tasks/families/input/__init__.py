"""T5: on which input does the program print this?"""
