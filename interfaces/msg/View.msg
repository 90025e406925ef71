# One camera's aligned colour and depth.
sensor_msgs/Image color
sensor_msgs/Image depth             # 16UC1 millimetres or 32FC1 metres; of height 0 if there is none
sensor_msgs/CameraInfo camera_info  # with a zero matrix if unknown
string name                         # the file or the bag's camera that it came from
bool simulated
float64[] pose                      # 4x4 by rows, from the optical frame to the location's; or empty
