"""What is worked out from a network only to be looked at. None of it changes a run."""
