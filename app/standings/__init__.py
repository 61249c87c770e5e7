"""Live standings: tables of rows folded from the ledger, and their ranks."""
