"""Corpus runs: many shards, or one huge file, on all cores or on a Dask cluster."""
