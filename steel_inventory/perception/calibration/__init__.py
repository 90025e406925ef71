"""Where the cameras sit on the head: found from a printed board, and checked without one."""
