"""The Gradient check tab: the verdict and its evidence."""
