# A bar's end or a piece, in pixels of a view.
float64 x
float64 y
float64 size
float64 narrow
