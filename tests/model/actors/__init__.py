"""What each kind of actor can do. Every `rule` is one choice that Hypothesis has at each step."""
