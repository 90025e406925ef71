"""What several rigs share through one ledger."""
