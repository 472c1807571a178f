"""Memories, the changes to them, and views of both."""
