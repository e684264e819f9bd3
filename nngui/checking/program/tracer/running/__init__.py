"""Starting a program so that nothing blocks it, and it changes nothing."""
