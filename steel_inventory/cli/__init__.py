"""The `steel-inventory` command: one module a command."""
