"""`suzu profile`, `snapshot`, `attach` and `detach`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from suzu_engine.cli.common import json_option, open_engine, progress_bar, session_option, show, show_json, tell
from suzu_engine.errors import SuzuError
from suzu_engine.text.display import one_line

if TYPE_CHECKING:
    from suzu_engine.knowledge.tiers import Warmth

# Spelled out here, since importing the engine would slow `--help`.
TEXTS = ("confirmed", "observed", "relationship", "mission", "guidance", "roleplay", "persona", "situation")
CARDS = ("preference", "requirement", "identity")


@click.group("profile")
def profile_command() -> None:
    """Read and change a session's profile and continuity."""


@profile_command.command("show")
@session_option
@json_option
def show_profile(session: str, as_json: bool) -> None:
    """Print what the model sees of it."""
    profile = open_engine().companion.profile(session)
    if as_json:
        parts: dict[str, Any] = {
            part: [
                {"id": card.memory.id, "category": card.category, "text": card.text, "byUser": card.memory.by_user}
                for card in cards
            ]
            for part, cards in profile.parts.items()
        }
        show_json({**parts, "roleplayOn": profile.roleplay_on, "beyond": profile.beyond})
        return
    for part, cards in profile.parts.items():
        if cards:
            off = " (off)" if part == "roleplay" and not profile.roleplay_on else ""
            show(f"{part}{off}" + (f" ({profile.beyond[part]:,} more stored)" if profile.beyond[part] else ""))
        for card in cards:
            show(f"  {card.memory.id}  {one_line(card.category) + ': ' if card.category else ''}{card.text}")
    if not any(profile.parts.values()):
        tell("The profile is empty. `suzu profile set` adds to it.")


@profile_command.command("set")
@session_option
@click.argument("part", type=click.Choice((*TEXTS, *CARDS), case_sensitive=False), metavar="PART")
@click.argument("text")
@click.option("--category", default="", help="A card's subject. The card of the same category is corrected.")
@click.option("--id", "card_id", default="", metavar="ID", help="The card to correct.")
def set_part(session: str, part: Any, text: str, category: str, card_id: str) -> None:
    """Replace a part's text, or add or correct a card and print its id. TEXT may be - for stdin.

    One text each: confirmed, observed, relationship, mission, guidance, roleplay, persona, situation.
    Cards: preference, requirement, identity (the assistant's names and traits).
    """
    text = sys.stdin.read() if text == "-" else text
    if not text.strip():
        raise SuzuError("The text is empty. `suzu profile clear` empties a part.")
    companion = open_engine().companion
    if part in CARDS:
        show(companion.set_card(session, part, text, category=category, card_id=card_id).id)
    elif category or card_id:
        raise click.UsageError(f"--category and --id are for {', '.join(CARDS)}.")
    else:
        companion.edit_profile(session, {part: text})


@profile_command.command("clear")
@session_option
@click.argument("part", metavar="PART|ID")
def clear(session: str, part: Any) -> None:
    """Empty a part that holds one text, or remove a card by its id. `suzu undo` brings it back."""
    companion = open_engine().companion
    companion.profile(session)  # A mistyped session is an error, not a new one.
    if part in TEXTS:
        companion.edit_profile(session, {part: ""})
    elif part in CARDS:
        raise SuzuError("Cards are removed one at a time, by id. `suzu profile show` lists them.")
    else:
        companion.remove_card(session, part)


@profile_command.command("roleplay")
@session_option
@click.argument("switch", type=click.Choice(("on", "off"), case_sensitive=False))
def roleplay(session: str, switch: str) -> None:
    """Switch the role-play preset on or off. It keeps its text."""
    companion = open_engine().companion
    companion.edit_profile(session, {}, roleplay_on=switch == "on", base=companion.profile(session))


@click.command("snapshot")
@session_option
@click.argument("message", default="")
@click.option("--tiers", is_flag=True, help="List the pinned and hot memories with their heat instead.")
@json_option
def snapshot_command(session: str, message: str, tiers: bool, as_json: bool) -> None:
    """Preview what the model would be given with MESSAGE, and its share of the budget."""
    companion = open_engine().companion
    if tiers:
        report = companion.tiers(session)
        if as_json:
            show_json({"pinned": [*map(_row, report.pinned)], "hot": [*map(_row, report.hot)], "cold": report.cold})
            return
        for warm in (*report.pinned, *report.hot):
            show(
                f"{warm.memory.id}  {warm.tier:<6}  {warm.stage:<7}  {warm.heat:.2f}  {one_line(warm.memory.text, 80)}"
            )
        tell(f"{len(report.pinned):,} pinned, {len(report.hot):,} hot, {report.cold:,} cold.")
        return
    snapshot = companion.snapshot(session, message)
    if as_json:
        show_json(
            {
                "text": snapshot.text,
                "tokens": snapshot.tokens,
                "budget": snapshot.budget,
                "enabled": snapshot.enabled,
                "lines": [
                    {"id": line.memory.id, "part": line.heading, "tokens": line.tokens, "cut": line.cut}
                    for line in snapshot.lines
                ],
                "leftOut": [memory.id for memory in snapshot.left_out],
            }
        )
        return
    if snapshot.text:
        show(snapshot.text)
    left_out = f" There is no room for {len(snapshot.left_out):,} more." if snapshot.left_out else ""
    off = "" if snapshot.enabled else " It is not sent: the session or its snapshot is off."
    tell(f"{snapshot.tokens:,} of {snapshot.budget:,} tokens.{left_out}{off}")


@click.command("attach")
@session_option
@click.option("--to", required=True, metavar="ID", help="The session whose memory it is to share.")
def attach_command(session: str, to: str) -> None:
    """Continue with the same companion in another chat. The session brings along what it had stored."""
    engine = open_engine()
    with progress_bar("Attaching") as progress:
        moved = engine.companion.attach(session, to, progress)
    tell(
        f"{session} shares the memory of {to}. It brought {moved.messages:,} messages and {moved.memories:,} memories."
    )
    if not engine.sessions.get(session).enabled:
        tell(f"Its memory is off. `suzu enable {session}` switches it on.")


@click.command("detach")
@session_option
@click.option("--leave-copy", is_flag=True, help="Let the other sessions go on recalling what this one has said.")
def detach_command(session: str, leave_copy: bool) -> None:
    """Give a session its own memory again. It takes its own messages and memories, and nobody else's."""
    with progress_bar("Detaching") as progress:
        moved = open_engine().companion.detach(session, progress, leave_copy=leave_copy)
    tell(f"{session} is on its own again, with {moved.messages:,} messages and {moved.memories:,} memories.")


def _row(warm: Warmth) -> dict[str, Any]:
    return {
        "id": warm.memory.id,
        "text": warm.memory.text,
        "stage": warm.stage,
        "heat": warm.heat,
        "mentions": warm.mentions,
        "lastMention": warm.last_mention,
    }
