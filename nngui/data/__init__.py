"""From a file to numbers: one way through four stages.

    formats: bytes to cells  ->  parsing: cells to a `Table`  ->  schema: roles and the split
    ->  encoding: the table to numbers

`datasets.preparing` takes a table through the last two, and gives a `Dataset`.
"""
