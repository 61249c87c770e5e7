"""The pages that a scorekeeper may use too. They name members as the public board does."""
