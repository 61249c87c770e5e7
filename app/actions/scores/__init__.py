"""The write path: from a submitted score to the ledger and the standings."""
