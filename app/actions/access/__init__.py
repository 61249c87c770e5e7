"""How members get in: personal links, sessions, signing up and signing in."""
