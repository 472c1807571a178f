"""Making the vectors that a library lacks, a batch at a time, so that a stop loses at most one batch."""

import re

import numpy as np

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.models.encoder import Encoder
from suzu_engine.recall.vectors import Missing, Space, memory_key, message_key, text_of
from suzu_engine.store.archive import Archive
from suzu_engine.store.catalog import digest

MAX_PIECES = 12
"""Of one message. A longer one is sampled evenly, and word search still covers all of it."""

_SENTENCE_END = re.compile(r"[。！？；\n]|[.!?;] ")


def pieces_of(text: str, size: int) -> list[str]:
    """Pieces of at most about `size` bytes, cut at the end of a sentence where there is one."""
    text = text.strip()
    share = -(-len(text) // MAX_PIECES)
    pieces: list[str] = []
    start = 0
    while start < len(text) and len(pieces) < MAX_PIECES:
        piece = text[start : start + size].encode(errors="replace")[:size].decode(errors="ignore")
        if start + len(piece) < len(text):
            ends = [found.end() for found in _SENTENCE_END.finditer(piece, len(piece) // 2)]
            piece = piece[: ends[-1] if ends else piece.rfind(" ", len(piece) // 2) + 1 or None]
        pieces.append(piece.strip())
        start = max(start + len(piece), share * len(pieces))
    return [piece for piece in pieces if piece]


def pending(space: Space, session: str | None) -> Missing:
    """What lacks a vector, in one session or else in the whole library."""
    positions, ids = space.missing()
    if session is None:
        return Missing(positions, ids)
    owners = space.library.view(Archive).rows()["session"][positions]
    memories = ledger_of(space.library).memories
    ids = [key for key in ids if (memory := memories.get(key)) and memory.session in ("", session)]
    return Missing(positions[owners == np.uint64(digest(session))], ids)


def encode_batch(space: Space, encoder: Encoder, session: str | None, wait: float) -> int:
    """Encode the next batch, memories and the newest messages first, and return its size.

    Raises Conflict if another process is at it for longer than `wait`, so that nothing is paid for twice.
    """
    library = space.library
    with library.locked("encoding", wait):
        positions, ids = pending(space, session)
        ids = ids[: encoder.batch]
        memories = filter(None, map(ledger_of(library).memories.get, ids))
        texts = {memory_key(memory): pieces_of(text_of(memory), encoder.piece_bytes)[:1] for memory in memories}
        chosen = positions[::-1][: encoder.batch - len(ids)].tolist()
        texts |= {message_key(position): [] for position in chosen}
        for message in library.view(Archive).read(chosen):
            texts[message_key(message.position)] = pieces_of(message.text, encoder.piece_bytes)
        if texts:
            distinct = list(dict.fromkeys(piece for pieces in texts.values() for piece in pieces))
            vectors = dict(zip(distinct, encoder.encode(distinct), strict=True))
            rows = [(key, vectors.get(piece)) for key, pieces in texts.items() for piece in pieces or [""]]
            space.add(encoder, [key for key, _ in rows], [vector for _, vector in rows])
        return len(ids) + len(chosen)
