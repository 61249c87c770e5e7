"""Operating the database: opening, migrating, backing up, restoring, sharding and verifying it."""
