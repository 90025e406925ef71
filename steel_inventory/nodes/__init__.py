"""The only code that imports ROS. A node converts messages and calls the core."""

import os

# Views are worked on side by side, and OpenBLAS's own threads would spin against those.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
