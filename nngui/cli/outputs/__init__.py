"""The files that a command writes: checked before the work, and written or rescued after it."""
