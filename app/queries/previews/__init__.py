"""What saving a campaign would bring. Nothing is stored."""
