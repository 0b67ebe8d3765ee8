"""Orthographies, words, protected spans and edits: text handling that needs no model."""
