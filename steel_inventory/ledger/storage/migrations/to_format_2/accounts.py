"""Accounts."""


def upgrade() -> None:
    """They are stored as before."""
