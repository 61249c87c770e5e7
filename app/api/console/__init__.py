"""The console contract: operators keep one record for each user id."""
