"""The data folder: logs, locks, settings and sessions."""
