"""What is in a scene, as plain NumPy data. Runs with and without Blender. Metres, z up."""
