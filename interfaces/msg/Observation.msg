# One thing that lies in a place: a bundle, a stack, a heap, or a load in a gate.
string item                  # the classifier's name for it; empty if it is unknown
Quantity quantity            # with an empty basis if it was not counted
string code                  # the site's own name for it, which a person gives
string shape
float64 size_mm              # NaN where it is not known
float64 size_uncertainty_mm
string[] labels              # the texts of the tags on it
int32 view                   # an index into the findings, where one past the last is the top view; or -1
int32[] box                  # x, y, width and height in that view
Marker[] markers             # in that view, of the pieces seen, or as a person confirmed them
string adds_to               # the record that began the count which this is one more bundle of
string[] reasons        # sentences for people; programs read the codes
string[] reason_codes
string[] reason_values  # a JSON object for each
