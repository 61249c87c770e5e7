"""From a run's ticket to its verdict."""
