# A bar's end, in pixels of the colour image.
float64 x
float64 y
float64 size
float64 score
bool doubtful
