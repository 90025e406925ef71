"""Counting bar ends in a photo: scale, candidates, distance clustering, centres."""
