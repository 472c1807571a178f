"""The entities, topics and episodes that a reply names. They take the same ids as those found without a model."""

from datetime import tzinfo
from typing import cast, get_args

from msgspec.structs import replace

from suzu_engine.knowledge.draft import Draft
from suzu_engine.knowledge.lookup import by_name
from suzu_engine.knowledge.memory import (
    ASSISTANT,
    USER,
    EntityType,
    Evidence,
    Link,
    Memory,
    Named,
    episode_id,
    name_key,
    unique,
)
from suzu_engine.maintenance.batches import Batch, Sitting
from suzu_engine.maintenance.reply import Claim, Extraction
from suzu_engine.store.settings import Settings
from suzu_engine.text.quotes import find_quote

_OPENING_CHARACTERS = 40
_ROLES = {"user": USER, "the user": USER, "用户": USER, "assistant": ASSISTANT, "the assistant": ASSISTANT}
_PRONOUNS = frozenset(("i", "me", "you", "he", "she", "it", "we", "they", *"我你他她它"))


class Nodes:
    """A node is stored only once a live claim links to it, and one that the user has worded is left as it is."""

    def __init__(self, draft: Draft, batch: Batch, extraction: Extraction, session: str, settings: Settings) -> None:
        self._draft = draft
        self._batch = batch
        self._session = session
        self._zone: tzinfo = settings.zone
        self._roles = {**_ROLES, "助手": ASSISTANT, name_key(settings.memory_owner): ASSISTANT}
        self._roles[name_key(settings.user_name)] = USER
        for message in batch.messages:
            if message.speaker and (message.role == "assistant" or not batch.several_people):
                self._roles[name_key(message.speaker)] = USER if message.role == "user" else ASSISTANT
        self._ids: dict[tuple[Named, str], str] = {}
        """By kind and name: the nodes that this reply has named so far."""
        self._unlinked: dict[str, Memory] = {}
        self._episodes = {
            message.position: episode_id(sitting.span[0]) for sitting in batch.sittings for message in sitting.messages
        }
        for name, *rest in extraction.entities:
            self._declare_entity(name, rest)
        for title, summary in extraction.topics:
            if topic := self._node("topic", title):
                self._update(replace(topic, text=summary.strip() or topic.text))
        sittings = {f"S{index}": sitting for index, sitting in enumerate(batch.sittings, 1)}
        for label, title, summary in extraction.episodes:
            if (sitting := sittings.get(label.upper())) and sitting.messages and title.strip():
                self._describe_episode(sitting, title.strip(), summary.strip())

    def subject(self, who: str) -> str:
        """USER, ASSISTANT, or the name by which the graph knows someone."""
        if role := self._roles.get(name_key(who) or USER):
            return role
        entity = self._node("entity", who)
        return entity.subject_name if entity else who.strip()

    def links(self, claim: Claim, memory: Memory) -> tuple[Link, ...]:
        """A claim's links to what it is about, its topic and its episodes."""
        names = [memory.subject, *([claim.about] if isinstance(claim.about, str) else claim.about)]
        about = [self._node("entity", name) for name in names if name_key(name) not in self._roles]
        links = []
        for node in filter(None, (*about, self._node("topic", claim.topic))):
            if node.id in self._unlinked and memory.status == "live":
                evidence = self._mention(node.title) if node.kind == "entity" else None
                self._draft.put(
                    replace(
                        self._unlinked.pop(node.id),
                        evidence=(evidence,) if evidence else memory.evidence[:1],
                        learned=memory.learned,
                        world=memory.world if memory.world == "roleplay" else "real",
                    )
                )
            if node.id not in self._unlinked:
                links.append(Link("about" if node.kind == "entity" else "in_topic", node.id))
        episodes = (self._episodes.get(evidence.position) for evidence in memory.evidence)
        return unique((*links, *(Link("part_of", episode) for episode in episodes if episode)))

    def _node(self, kind: Named, name: str) -> Memory | None:
        """The node with this name or alias, or a new one. None for one that the user rejected."""
        if not (key := name_key(name)) or key in _PRONOUNS:
            return None
        node_id = self._ids.setdefault((kind, key), self._draft.id_named(kind, name))
        if stored := self._draft.find(node_id):
            return stored if stored.status == "live" else None
        new = Memory(id=node_id, kind=kind, title=name.strip(), text="", session=self._session)
        return self._unlinked.setdefault(node_id, new)

    def _update(self, node: Memory) -> None:
        if node.id in self._unlinked:
            self._unlinked[node.id] = node
        elif not node.by_user and node != self._draft.find(node.id):
            self._draft.put(node)

    def _declare_entity(self, name: str, rest: list[str]) -> None:
        has_type = bool(rest) and rest[0].casefold() in get_args(EntityType)
        aliases = [alias.strip() for alias in rest[1:] if self._mention(alias)]
        names = [name for name in (name.strip(), *aliases) if name_key(name) not in (*self._roles, *_PRONOUNS)]
        if name_key(name) in self._roles or not names:
            return
        # A new full name for someone known by a nickname joins that node. Joining two nodes is left to the user.
        entity = self._node("entity", next(filter(self._is_known, names), name))
        if entity is None:
            return
        new = {name_key(one): one for one in names if not self._is_known(one)}
        self._ids |= {("entity", key): entity.id for key in new}
        entity_type = entity.entity_type or (cast(EntityType, rest[0].casefold()) if has_type else None)
        self._update(replace(entity, aliases=(*entity.aliases, *new.values()), entity_type=entity_type))

    def _is_known(self, name: str) -> bool:
        stored = self._draft.having(by_name, name_key(name))
        return ("entity", name_key(name)) in self._ids or any(node.kind == "entity" for node in stored)

    def _mention(self, name: str) -> Evidence | None:
        for message in self._batch.messages:
            if span := find_quote(name, message.text):
                return Evidence(message.position, span[0], message.text[span[0] : span[1]])
        return None

    def _describe_episode(self, sitting: Sitting, title: str, summary: str) -> None:
        key = episode_id(sitting.span[0])
        first = sitting.messages[0]
        days = [message.time.astimezone(self._zone).date() for message in sitting.messages if message.time]
        episode = self._draft.find(key) or Memory(
            id=key,
            kind="episode",
            text="",
            session=self._session,
            start=min(days, default=None),
            learned=first.time,
            evidence=(Evidence(first.position, 0, first.text[:_OPENING_CHARACTERS]),),
        )
        if episode.status == "live":
            self._update(replace(episode, title=title, text=summary, span=sitting.span, end=max(days, default=None)))
