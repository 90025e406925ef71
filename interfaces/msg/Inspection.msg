# What a place, a passage or a recorded frame was found to hold.
int32 NO_COUNT=-1

std_msgs/Header header  # when it began
string id
string kind             # sweep, passage, manual or frame
string location
string direction        # of a passage: in or out
string status           # counted, identified, empty, unknown, review, manual_check or error
string item
int32 count -1          # sure only if counted or empty; a suggestion in review; otherwise NO_COUNT
string[] reasons
Finding[] findings
