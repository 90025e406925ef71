"""Synthetic pictures. Blender imports this package too, so this file imports nothing."""
