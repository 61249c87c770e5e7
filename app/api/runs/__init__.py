"""The runs contract: players send evidence and read boards; keys set the rules and give verdicts."""
