"""Laurel: campaign leaderboards that rank live, close on time and pay each prize once."""
