"""Records that commit with the change they describe: the audit log and the webhook outbox."""
