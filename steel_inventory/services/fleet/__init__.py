"""Several rigs as one: their health, what they were taught, and their models."""
