"""The chat model and the encoders."""
