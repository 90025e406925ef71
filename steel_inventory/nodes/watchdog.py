"""Ends a process that has hung, so that launch starts it again.

Fast DDS's shared memory waits by the wall clock, and rclpy calls it without letting other threads run. If the
clock steps back during such a wait, all of Python stands still for as long as the step was.
"""

import faulthandler
import signal

HUNG_SEC = 60


def start_watchdog() -> None:
    """The kernel's alarm needs no Python. It prints where each thread stands, and then ends the process."""
    faulthandler.register(signal.SIGALRM, chain=True)
    feed_watchdog()


def feed_watchdog() -> None:
    signal.alarm(HUNG_SEC)
