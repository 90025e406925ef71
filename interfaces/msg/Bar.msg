# A bar's end, in pixels of the colour image.
float64 x
float64 y
float64 size
float64 narrow  # the narrow side of a flat bar, or the step between nested angles; else the size
float64 score
bool doubtful
int32 bundle  # an index into BarCount.bundles
float64 doubt  # the chance that a bar is none, or that a suspect is one
bool covered   # a suspect under a tag or a hand
