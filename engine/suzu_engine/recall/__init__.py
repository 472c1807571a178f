"""Search: the index, vectors, ranking and packing."""
