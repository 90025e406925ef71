int32 NO_COUNT=-1

std_msgs/Header header  # the colour image's
string status           # counted, review or no_bars
string[] reasons        # sentences for people; programs read the codes
string[] reason_codes
string[] reason_values  # a JSON object for each
string shape
int32 count -1          # NO_COUNT without bars: seeing none is not a stock of zero
Bar[] bars              # every end, also of the bundles that are not in the count
Bar[] suspects          # places where a bar may be hiding; not counted
Bundle[] bundles        # those in the count first, and among them the one with most bars
float64 exact_probability  # that the count is right to the bar; NaN without bars
float64 errors_per_doubt   # of the model's calibration, for counting several looks together; NaN without bars
string model_hash
