"""Made-up pieces, loads of them on pallets, and their pictures. Needs the `simulation` extra."""
