"""Use cases that span features. An action opens the transaction."""
