"""The HTTP API under /api/v1/. It translates, and calls the services."""
