"""The Data tab: the table, and how each column is used."""
