# Zero where the lens is not known.
float64 fx
float64 fy
float64 cx
float64 cy
float64[] distortion  # plumb bob: k1, k2, p1, p2, k3
