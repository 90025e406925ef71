# One view without its pixels, and what was made of it. An answer with an empty status was not asked for.
std_msgs/Header header  # the colour image's
string camera
Lens lens               # of its pictures at the size at which they are kept
float64[] pose          # 4x4 by rows, from the optical frame to the location's; or empty
bool has_depth
bool simulated
Verdict verdict
string area             # JSON: where its bars are counted; empty if they are not
float64[] focus         # the part of its width that was looked at, if the rest shows other items
Classification classification
BarCount bars
PieceCount pieces       # of a top view, as is the grid that its pixels lie on
Grid grid
string picture          # the names of its files, where it has any
string depth_picture
string marked
