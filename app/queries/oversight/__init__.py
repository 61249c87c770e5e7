"""What staff and operators keep an eye on."""
