"""The Playground tab: the network, what it has learned, its cost and its weights."""
