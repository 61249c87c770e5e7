"""MongoDB: the connection, its clock, transactions, lanes, leases and the embedded server."""
