"""Runs: evidence of a finished game, which becomes an event once it is accepted."""
