int32 NO_COUNT=-1

std_msgs/Header header  # the location's frame
string status           # counted, estimated, review or empty
int32 count -1          # NO_COUNT for an item without references, as are low and high
int32 low -1
int32 high -1
string[] reasons        # sentences for people; programs read the codes
string[] reason_codes
string[] reason_values  # a JSON object for each
PieceMarker[] markers   # the pieces seen
PieceMarker[] foreign   # other things, which are not in the count
string arrangement      # layer, stack or heap; empty if it is not known
string model_hash
