std_msgs/Header header   # the colour image's
string status            # identified, review or unknown
string item              # empty when unknown; a suggestion when in review
string[] items
float64[] probabilities  # one for each of items
string[] reasons
bool used_depth
string model_hash
