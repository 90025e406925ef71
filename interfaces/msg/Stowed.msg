# Sent ten times a second. The AGV may drive only on a fresh message that says true: silence means no.
std_msgs/Header header
bool stowed
string reason  # why not
bool locked    # the arm waits for sweep/reset, so a sweep would fail even if it is stowed
