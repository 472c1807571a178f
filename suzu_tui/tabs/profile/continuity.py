"""The parts of the profile that hold one text each: who the companion is, and how things stand."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from suzu_engine.knowledge.profile import PORTRAIT, SINGLES, Portrait, Profile, Single
from suzu_engine.store.fields import changed
from suzu_engine.store.settings import Group
from suzu_tui.field_text import label_of
from suzu_tui.locales import t
from suzu_tui.tabs.profile.form_page import FormPage, Stored
from suzu_tui.text import heading, prose, safe
from suzu_tui.widgets.settings_form import Values
from suzu_tui.widgets.text_pane import Block

# The session's own persona is another setting, which has that name.
_PARTS: dict[str, Single | Portrait] = {
    "basePersona" if part == "persona" else part: part for part in (*SINGLES, *PORTRAIT)
}


class Texts(Group, frozen=True):
    """The texts in the shape of settings, so that they get the same drafts and the same care over a clash."""

    id: str
    """The session's."""
    relationship: Annotated[str, Meta(description="What you and the assistant are to each other.")] = ""
    mission: Annotated[str, Meta(description="What this session is for.")] = ""
    guidance: Annotated[str, Meta(description="How the assistant should go about it.")] = ""
    roleplay: Annotated[str, Meta(description="A role or story to play. It never becomes a fact about you.")] = ""
    roleplay_on: Annotated[bool, Meta(description="Off keeps the preset, and hides it from the model.")] = False
    base_persona: Annotated[str, Meta(description="Who the companion is. It heads the snapshot.")] = ""
    situation: Annotated[str, Meta(description="How things stand between you now.")] = ""
    confirmed: Annotated[str, Meta(description="A few words on yourself, put before what you have said.")] = ""
    observed: Annotated[str, Meta(description="The model's impression of you, kept apart as unconfirmed.")] = ""


def _texts(session: str, profile: Profile) -> Texts:
    return changed(
        Texts(session, roleplay_on=profile.roleplay_on), {key: profile.text(part) for key, part in _PARTS.items()}
    )


class ContinuityPage(FormPage):
    SHAPE = Texts
    GROUPS: ClassVar = {
        "together": ("relationship", "mission", "guidance", "roleplay", "roleplayOn"),
        "continuity": ("basePersona", "situation"),
        "portrait": PORTRAIT,
    }
    LONG = tuple(_PARTS)

    def load(self, session: str) -> Stored:
        return Stored(_texts(session, self.engine.companion.profile(session)))

    def save(self, values: Values, base: Any) -> None:
        session = base.id
        profile = self.engine.companion.profile(session)
        changed(_texts(session, profile), values, base)  # It raises Conflict.
        texts = {part: values[key] for key, part in _PARTS.items() if key in values}
        # A new preset is on when stored, which the form did not show.
        playing = values.get("roleplayOn", profile.roleplay_on if texts.get("roleplay", "").strip() else None)
        self.engine.companion.edit_profile(session, texts, roleplay_on=playing, base=profile)

    def blocks(self, edited: Texts, more: None) -> Iterator[Block]:
        """From the one under the cursor on."""
        self.preview.border_title = safe(t("profile.in_full"))
        keys = [key for keys in self.GROUPS.values() for key in keys]
        cursor = self.form.rows.current.key.removesuffix("On") if self.form.rows.current else keys[0]
        for key in keys[keys.index(cursor) :]:
            text = self.fields[key].value(edited) if key in _PARTS else ""
            if text or key == cursor:
                yield heading(label_of(self.fields[key]))
                yield safe(text) if text else prose(t("profile.unwritten"), "$muted")
                if key == "roleplay" and text and not edited.roleplay_on:
                    yield safe(t("profile.roleplay_off"), "$warning")
                yield ""
