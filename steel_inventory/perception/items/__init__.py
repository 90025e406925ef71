"""Identifying the item in a colour and depth pair."""
