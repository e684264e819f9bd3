"""What a run leaves behind: its state, its history, earlier weights, and snapshots of it."""
