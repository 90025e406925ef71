"""Which rig goes to which location of a stock-take, and whether it is worth going again."""
