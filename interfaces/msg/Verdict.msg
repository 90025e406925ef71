# The quality gate's verdict on one frame.
bool accepted
string[] reasons        # sentences for people; programs read the codes
string[] reason_codes
string[] reason_values  # a JSON object for each
float64 mean        # grey level, 0 to 255
uint8 peak          # the most frequent grey level
float64 contrast
float64 brisque     # NaN for a flat frame
float64 edge_width  # NaN for a flat frame
bool needs_equalising
