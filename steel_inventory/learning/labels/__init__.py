"""Generated labels, and the network that finds them."""
