"""The random keys of sessions and tokens. They are too long to guess, so a fast hash protects them."""

import hashlib
import secrets


def new_key() -> str:
    return secrets.token_hex(32)


def hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
