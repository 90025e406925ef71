"""Runs inside Blender, and so imports only bpy, mathutils, NumPy and the standard library."""
