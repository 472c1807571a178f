"""The `suzu` command."""
