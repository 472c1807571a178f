"""Reading chat history that other programs wrote."""
