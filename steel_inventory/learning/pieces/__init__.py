"""Training and scoring the counter of pieces, on generated loads."""
