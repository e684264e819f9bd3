"""The Runs tab: earlier runs, and sweeps."""
