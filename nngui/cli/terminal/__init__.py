"""Where a command meets its user: printing, progress, and being told to stop."""
