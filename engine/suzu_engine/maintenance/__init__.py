"""Turning archived messages into memories with a chat model."""
