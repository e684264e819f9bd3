"""Turning a running program into a tape of its operations on numbers."""
