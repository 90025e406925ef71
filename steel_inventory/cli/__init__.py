"""The `steel-inventory` command. Each module adds one subcommand and imports what it needs on use."""
