"""Cameras and lights: real, recorded and simulated."""
