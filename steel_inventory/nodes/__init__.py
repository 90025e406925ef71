"""The only code that imports ROS. A node converts messages and calls the core."""
