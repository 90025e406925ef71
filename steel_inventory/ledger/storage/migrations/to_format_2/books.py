"""Books and catalogues."""


def upgrade() -> None:
    """They are stored as before."""
