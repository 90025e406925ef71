# The top of one piece or foreign object, in the location's frame.
float64 x_m
float64 y_m
float64 z_m
float64 radius_m
