"""The RealSense L515, through pyrealsense2 2.54.2. Messages name the cause and the cure."""
