"""Comparing what was counted with what the books expect."""
