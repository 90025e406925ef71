# What a place, a passage or a recorded frame was found to hold.
int32 NO_COUNT=-1

std_msgs/Header header  # when it began
string id
uint8 format
string kind             # sweep, passage, manual or frame
string rig
string location         # the one that was asked for
string location_read    # from the location's label; empty if none was read
float64[] location_size_m  # of the box in which the views are posed; empty without poses
string to_location      # of a move
string direction        # of a passage: in or out
bool is_load            # a passage that was carried through the gate, not a single item on the belt
string status           # counted, estimated, identified, empty, unknown, review, manual_check or error
Observation[] observations  # one for each bundle, stack or heap

# The observations in short, if they are all of one item and size.
string item
int32 count -1          # exact only if counted or empty; a suggestion in review; otherwise NO_COUNT

string[] reasons        # sentences for people; programs read the codes
string[] reason_codes
string[] reason_values  # a JSON object for each
string circumstances    # JSON: those of the reasons that no picture shows
string note
Finding[] findings      # one for each view
Finding top_view        # all posed views fused; with an empty camera if there is none
