"""How a session's own chat is named outside it."""

from suzu_engine.store.folder import key_of


def own_thread(session: str) -> str:
    """Stands for the empty thread in an export, so that elsewhere it stays apart from that session's own chat."""
    return f"chat-{key_of(session)[:12]}"
