"""Everything that changes data, by feature. An action opens the transaction."""
