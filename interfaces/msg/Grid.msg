# The square cells of a top view, about the location's origin. Columns run along x, and rows against y.
int32 rows
int32 columns
float64 cell_m
