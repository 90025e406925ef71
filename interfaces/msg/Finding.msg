# What was made of one view. An answer with an empty status was not asked for.
std_msgs/Header header  # the colour image's
string camera
Verdict verdict
Classification classification
BarCount bars
