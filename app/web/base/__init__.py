"""What every page shares: the look, the wording of figures, and the security headers."""
