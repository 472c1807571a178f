"""Pure text functions: cleaning, tokens and time expressions."""
