"""How many tokens a text costs, without the provider's tokenizer."""

import math


def estimate_tokens(text: str) -> int:
    """Errs high: a token for each character outside ASCII, and one for every three within it."""
    narrow = len(text.encode("ascii", "ignore"))
    return len(text) - narrow + math.ceil(narrow / 3)
