"""One module for each cached stage.

A stage's `run` takes its parents' records and its settings by keyword, and returns a record.
It does not know whether those live in memory or in Zarr.
"""
