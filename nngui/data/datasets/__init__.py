"""A table taken through all the stages, ready to train on, and what there is to say about it."""
