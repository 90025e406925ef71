"""The record of an inspection and the words that every layer shares. Blender imports this package too, so
this file imports nothing."""
