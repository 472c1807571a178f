"""The session's persona and its compaction, each beside DSH's own."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from suzu_engine.capture.prompts import Prompts
from suzu_engine.errors import SuzuError
from suzu_engine.store.sessions import Session
from suzu_engine.store.store import Progress
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.tabs.profile.form_page import FormPage, Stored
from suzu_tui.text import heading, prose, safe
from suzu_tui.widgets.text_pane import Block


class PromptPage(FormPage):
    MODE: ClassVar[str]
    TEXT: ClassVar[str]
    """The keys of the setting that chooses a prompt, and of the one that holds the user's own."""

    def load(self, session: str) -> Stored:
        return Stored(self.engine.sessions.get(session), self.engine.capture.prompts(session))

    def originals(self, prompts: Prompts) -> dict[str, str]:
        """By the mode that uses each."""
        raise NotImplementedError

    def action_start_from(self) -> None:
        self.workbench.require_writable()
        known = {name: text for name, text in self.originals(self.data.more).items() if text} if self.data else {}
        if not known:
            raise SuzuError(t("profile.not_seen"))

        def start(text: str | None) -> None:
            if text:
                self.form.put(self.fields[self.MODE], "custom")
                self.form.put(self.fields[self.TEXT], text)
                self.form.rows.select(self.TEXT)
                self.form.action_edit()

        options = [Option(text, t(f"profile.{self.name}_{name}")) for name, text in known.items()]
        self.app.push_screen(Picker(t("profile.start_from.help"), options), start)

    def texts(self, edited: Session, prompts: Prompts) -> Iterator[Block]:
        """The one in use comes first."""
        mode, own = (self.fields[key].value(edited) for key in (self.MODE, self.TEXT))
        texts = {"custom": own} if own or mode == "custom" else {}
        if own and mode != "custom":
            yield from (Content.styled(f"! {t('profile.unused')}", "$warning"), "")
        for name, text in sorted((texts | self.originals(prompts)).items(), key=lambda pair: pair[0] != mode):
            yield heading(t(f"profile.{self.name}_{name}") + f" · {t('profile.in_use')}" * (name == mode))
            yield (
                safe(text) if text else prose(t("profile.blank" if name == "custom" else "profile.not_seen"), "$muted")
            )
            yield ""


class PersonaPage(PromptPage):
    MODE, TEXT = "personaMode", "persona"
    GROUPS: ClassVar = {"next_request": (MODE, TEXT)}
    LONG = (TEXT,)
    BINDINGS: ClassVar[list[BindingType]] = [bind("profile.start_from", "c", show=True)]

    def originals(self, prompts: Prompts) -> dict[str, str]:
        return {"dsh": prompts.persona}

    def blocks(self, edited: Session, more: Prompts) -> Iterator[Block]:
        self.preview.border_title = Content(t("profile.in_full"))
        yield from self.texts(edited, more)
        yield from (heading(t("profile.limits")), prose(t("profile.persona_limits")), "")
        if more.system:
            yield from (heading(t("profile.whole_prompt")), safe(more.system))


class CompactionPage(PromptPage):
    MODE, TEXT = "compactionMode", "compactionPrompt"
    GROUPS: ClassVar = {
        "prompt": (MODE, TEXT),
        "policy": tuple(f"compaction.{name}" for name in ("enabled", "thresholdRatio", "retainTokens", "maxTokens")),
    }
    LONG = (TEXT,)
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("profile.compact", "m", show=True),
        bind("profile.start_from", "c", show=True),
    ]

    def originals(self, prompts: Prompts) -> dict[str, str]:
        return {"dsh": prompts.compaction, "chat": prompts.chat_template}

    def blocks(self, edited: Session, more: Prompts) -> Iterator[Block]:
        cursor = self.form.rows.current
        limits: list[Block] = [heading(t("profile.limits")), t("profile.compaction_limits")]
        if cursor and cursor.key in self.GROUPS["policy"]:
            self.preview.border_title = Content(t("profile.policy"))
            policy = edited.compaction
            values = {"share": policy.threshold_ratio, "kept": policy.retain_tokens, "cap": policy.max_tokens}
            yield from (t("profile.policy_on", **values) if policy.enabled else t("profile.policy_off"), "")
        else:
            self.preview.border_title = Content(t("profile.in_full"))
            yield from self.texts(edited, more)
        yield from limits

    def action_compact(self) -> None:
        app, session, capture = self.workbench, self.session, self.engine.capture
        app.require_writable()
        if self.form.draft:
            raise SuzuError(t("profile.save_first"))
        if not capture.serving():
            raise SuzuError(t("profile.needs_dsh"))

        def compact(progress: Progress) -> str:
            return capture.wait(capture.request("compact", session), partial(progress, 0, 0))

        title = t("profile.compact")
        app.confirm(title, [t("profile.compact_note")], title, partial(app.job, title, compact, app.notify))
