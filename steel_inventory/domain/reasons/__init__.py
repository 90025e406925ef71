"""Why a result is what it is. Each module here holds the codes of one area."""
