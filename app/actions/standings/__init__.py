"""Building standings, and checking them against the ledger."""
