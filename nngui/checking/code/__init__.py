"""Checking a user's own backprop.

`run` starts a child process, in which `definitions` loads the file and one of the `forms` calls
it. For a .m file, `octave` does the loading. Only gradients and costs come back, and they are
judged like any other.
"""
