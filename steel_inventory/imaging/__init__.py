"""Photos, depth, lenses, and fusing views."""
