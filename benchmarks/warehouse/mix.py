"""What the warehouse holds and what goes wrong in it. It was fixed before any tuning, and stays as it is."""

REPORTED_SEED = 7_000_000  # with the held-out families of shapes; any other seed uses those of training
LOCATIONS, AGVS = 2000, 4

SHARES = {"bars": 0.15, "layer": 0.35, "cartons": 0.25, "heap": 0.10, "empty": 0.15}
ITEMS = {"layer": 50, "cartons": 30, "heap": 20}
BAR_SECTIONS = (
    ("round", 20),
    ("round", 25),
    ("round", 32),
    ("round", 40),
    ("round_tube", 48),
    ("square", 40),
)
PIECES = {"bars": (15, 120), "layer": (3, 25), "cartons": (4, 100), "heap": (30, 100)}  # as far as they fit
TOLERANCE_PERCENT = {"bars": 0, "layer": 0, "cartons": 0, "heap": 10}

# Of each kind's items, every so-manyth is like this.
UNTAUGHT_EVERY = 10
PLAIN_EVERY = {"layer": 4, "heap": 4, "cartons": 3}  # all of one steel grey, or of one brown card

# Shares of the locations, drawn anew for each stock-take.
WRONG_BOOKS = {"by_one": 0.02, "by_many": 0.015, "wrong_item": 0.005}
MANY = (0.15, 0.5)  # of the pieces, more or fewer
LIGHT = {"dim": 0.05, "dark": 0.0025}  # the strip makes up for the first, and not for the second
LABEL_MISSING = 0.02
BLOCKED = {"at_first": 0.02, "throughout": 0.0025}
MOVEMENTS = {"before_the_look": 0.01, "during_the_look": 0.01}
MISPARKED = 0.02  # of the visits: one bay off
