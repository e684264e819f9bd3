"""Cells to a table: where the data starts, what its columns are called, and what is clutter."""
