std_msgs/Header header   # the colour image's
string status            # identified, review or unknown
string item              # empty when unknown; a suggestion when in review
string[] items
float64[] probabilities  # one for each of items
string[] reasons        # sentences for people; programs read the codes
string[] reason_codes
string[] reason_values  # a JSON object for each
bool used_depth
string model_hash
string[] others          # what lies there besides the item; "unknown" for something unknown
