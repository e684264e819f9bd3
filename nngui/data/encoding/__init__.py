"""A table to numbers. Fitting stores every decision, and applying only follows them."""
