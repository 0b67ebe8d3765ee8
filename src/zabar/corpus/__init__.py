"""Corpora: reading training files, and preparing them from raw sources."""
