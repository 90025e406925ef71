"""Who may use the ledger."""
