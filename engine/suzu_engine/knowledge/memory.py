"""The one record for all that is known: states, events, episodes, topics and entities."""

import hashlib
import secrets
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, TypeVar, get_args

import msgspec

from suzu_engine.store.messages import Message

T = TypeVar("T")

Kind = Literal["state", "event", "episode", "topic", "entity"]
Named = Literal["entity", "topic"]
Category = Literal[
    "identity",
    "belief",
    "preference",
    "habit",
    "disposition",
    "value",
    "goal",
    "capability",
    "relationship",
    "affective_association",
    "self_concept",
    "condition",
]
EntityType = Literal["person", "place", "organization", "object", "work", "animal", "concept"]
Status = Literal["live", "review", "rejected"]
Basis = Literal["said", "observed", "manual", "derived"]
World = Literal["real", "roleplay", "hypothetical"]
Phase = Literal["current", "paused", "superseded", "corrected", "completed", "cancelled"]
Stance = Literal["for", "against"]
Relation = Literal["about", "part_of", "in_topic", "supersedes", "corrects", "contradicts", "causes", "related"]
Concern = Literal["false_quote", "sensitive_guess", "conflict", "user_edit", "unsupported"]
Section = Literal[
    "preference", "requirement", "relationship", "mission", "guidance", "roleplay", "persona", "situation"
]

KINDS: tuple[Kind, ...] = get_args(Kind)
CATEGORIES: tuple[Category, ...] = get_args(Category)
USER, ASSISTANT = "user", "assistant"


class Record(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Immutable: a change stores a new version, made with `msgspec.structs.replace`."""


class Evidence(Record, frozen=True):
    """`quote` is `text[start:end]` of the message at `position`."""

    position: int
    start: int
    quote: str
    stance: Stance = "for"

    @property
    def end(self) -> int:
        return self.start + len(self.quote)

    def is_in(self, message: Message) -> bool:
        return message.text[self.start : self.end] == self.quote


class Link(Record, frozen=True):
    relation: Relation
    target: str


class Memory(Record, frozen=True, kw_only=True):
    id: str
    kind: Kind
    text: str
    """The claim of a state or event; the summary of an episode or topic; a description of an entity."""
    title: str = ""
    """The name of an entity or topic, the title of an episode, or a short form of a claim."""
    session: str = ""
    status: Status = "live"
    concern: Concern | None = None
    """Why it waits in review."""
    note: str = ""
    """More about the concern, such as the quote that was not found."""
    proposal_for: str = ""
    """In review: the memory that this would become the new version of."""

    category: Category | None = None
    subject: str = USER
    """USER, ASSISTANT, or the name of someone else."""
    slot: str = ""
    """What a state is about, such as "residence". States of one subject, world and slot succeed one another."""
    phase: Phase = "current"
    basis: Basis = "said"
    world: World = "real"
    start: date | None = None
    end: date | None = None
    """With `start`: the period that a state held, or the days within which an event happened."""
    learned: datetime | None = None
    """When it was first said or entered."""
    evidence: tuple[Evidence, ...] = ()
    links: tuple[Link, ...] = ()
    cues: tuple[str, ...] = ()
    """Other words that someone might search for it by."""
    by_user: bool = False
    """The user wrote or edited it, so no model may change what it says."""

    entity_type: EntityType | None = None
    aliases: tuple[str, ...] = ()
    span: tuple[int, int] | None = None
    """An episode's first and last message, by position."""

    section: Section | None = None
    """The part of the session profile or of continuity that a state fills."""
    pinned: bool = False
    recall_only: bool = False
    ongoing_until: date | None = None

    @property
    def label(self) -> str:
        return self.title or self.text

    @property
    def search_key(self) -> str:
        """What a plain substring filter looks in."""
        return name_key(" ".join((self.title, self.text, *self.aliases)))

    @property
    def is_claim(self) -> bool:
        return self.kind in ("state", "event")

    @property
    def is_named(self) -> bool:
        return self.kind in ("entity", "topic")

    @property
    def subject_name(self) -> str:
        """The `subject` of claims about this entity."""
        return self.id if self.id in (USER, ASSISTANT) else self.title

    @property
    def is_current(self) -> bool:
        return self.status == "live" and self.phase in ("current", "paused")

    @property
    def support(self) -> set[int]:
        """The positions of the messages quoted for it."""
        return {evidence.position for evidence in self.evidence if evidence.stance == "for"}

    def targets(self, relation: Relation) -> list[str]:
        return [link.target for link in self.links if link.relation == relation]


def unique(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))


def new_id() -> str:
    """For a claim. Ids are short since recall pays for them, and never look like a message's `m41`."""
    return "k" + "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(8))


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def named_id(kind: Named, name: str) -> str:
    """The same name gives the same node, whether a rule or a model found it."""
    return ("n" if kind == "entity" else "t") + hashlib.sha256(name_key(name).encode()).hexdigest()[:10]


def episode_id(first_position: int) -> str:
    return f"e{first_position}"
