"""The database: its tables, records, pictures, backups and forwarding."""
