"""Counting the pieces of a load, from references of the same item."""
