# A bar's end, in pixels of the colour image.
float64 x
float64 y
float64 size
float64 narrow  # the narrow side of a flat bar, or the step between nested angles; else the size
float64 score
bool doubtful
int32 bundle  # an index into BarCount.bundles
