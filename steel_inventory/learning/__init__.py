"""Renders, training and scores. Blender imports this package too, so this file imports nothing."""
