string step           # idle, waiting, held, driving, lifting, sweeping or paused
string stock_take
string location       # of the present visit
string reason         # why it is held or paused, or has ended early; programs read the code
string reason_code
uint32 sweeps         # by this rig, in this mission
uint32 not_reached    # visits on which it could not get there
uint32 locations_done # by all rigs: those that need no further visit
uint32 locations
