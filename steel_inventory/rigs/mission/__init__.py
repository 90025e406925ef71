"""An AGV that takes stock by itself: it takes a visit, drives there, lifts the head, parks and sweeps."""
