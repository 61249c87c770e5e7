"""What every HTTP surface shares: strict input, exact JSON, credentials and errors."""
