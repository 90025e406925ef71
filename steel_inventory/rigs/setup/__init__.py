"""The rig file, and the nodes that it calls for."""
