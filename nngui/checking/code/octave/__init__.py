"""The course's nnCostFunction.m, run by GNU Octave.

`installation` finds Octave, `exercise` finds the user's files, and `process` runs them. `loading`
dresses their functions as Python ones, so that the rest is the same as for a Python port.
"""
