"""The append-only ledger of events, and the wallets that it moves."""
