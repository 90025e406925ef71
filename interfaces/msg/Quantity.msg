int32 count
int32 low     # low and high are the count, unless some pieces are hidden
int32 high
string basis  # seen, estimated, suggested (for a person to check) or stated (by a person)
