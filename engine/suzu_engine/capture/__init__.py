"""How messages arrive: the inbox, DSH's logs and importers."""
