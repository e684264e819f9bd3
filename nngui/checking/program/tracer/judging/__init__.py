"""Reading a tape: its weights and its cost, the true slopes, and where the program leaves them."""
