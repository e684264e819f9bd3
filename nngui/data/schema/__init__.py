"""What a table means: the kind and role of each column, and which rows are held out."""
