"""Suzu, long-term memory for chats. Start from `suzu_engine.engine.Engine`."""
