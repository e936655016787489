"""T3: what does the program print after one edit?"""
