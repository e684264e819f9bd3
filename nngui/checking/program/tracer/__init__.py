"""Runs a user's program, records its first training steps, and judges them.

1. `running` starts the program, with stand-ins for whatever would block it or change its folder.
2. `recording` rewrites its code, so that each pass of the training loop leaves a tape: every
   operation on numbers, with its operands and its line.
3. `judging` finds the weights and the cost on that tape, works out the true slopes, and compares.

It runs where the user's packages are. So it needs only Python 3.9 and NumPy, and its imports are
relative: there, nngui itself is not installed.
"""
