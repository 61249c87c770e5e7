"""The community's own settings, keys, logins and logs."""
