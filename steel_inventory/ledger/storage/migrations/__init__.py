"""Alembic's environment. A released migration never changes."""
