# Bars that lie together.
int32 count
string shape
int32[4] box                   # x, y, width, height in pixels of the colour image
bool in_count true             # false for a stack behind, or a reflection
string[] labels                # the texts of the tags on it
# Each of these is NaN where it is not known. An uncertainty is a bound, not one standard deviation.
float64 size_mm                # needs depth and camera info
float64 size_uncertainty_mm
float64 weight_kg              # of solid bars; needs a length
float64 weight_uncertainty_kg
