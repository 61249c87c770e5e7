"""Boards and campaigns, their standings, entries and teams."""
