"""The Layer health tab."""
