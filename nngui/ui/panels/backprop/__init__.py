"""The Backprop tab: one pass, step by step."""
