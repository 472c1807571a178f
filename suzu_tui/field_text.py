"""What a setting is called and what is said about it. The English description is the engine's own."""

from textual.content import Content

from suzu_engine.errors import SuzuError
from suzu_engine.store.fields import Field
from suzu_tui.locales import has, language, t
from suzu_tui.locales.fields import CHINESE_DESCRIPTIONS
from suzu_tui.text import safe


def label_of(field: Field) -> str:
    return t(f"fields.{field.key}") if has(f"fields.{field.key}") else field.key


def choice_label(field: Field, choice: str) -> str:
    key = f"fields.{field.key}={choice}"
    return t(key) if has(key) else choice


def about(field: Field) -> list[Content]:
    description = CHINESE_DESCRIPTIONS.get(field.key) if language() == "zh" else None
    facts = [field.key]
    if field.limits:
        facts.append(t("form.range", low=field.limits[0], high=field.limits[1]))
    if field.choices:
        facts.append(" / ".join(choice_label(field, choice) for choice in field.choices))
    elif field.kind == "switch":
        facts.append(t("form.by_default", value=t("app.on" if field.default else "app.off")))
    elif field.default not in ("", {}):
        facts.append(t("form.by_default", value=f"{field.default:,}" if field.limits else field.format(field.default)))
    return [safe(description or field.description), safe(" · ".join(facts), "$muted")]


def problem_of(field: Field, error: SuzuError) -> str:
    """The engine's complaint, less the name and the description, which the form already shows."""
    cause = str(error).removeprefix(f"Bad value for {field.key}: ").removesuffix(field.description).strip()
    if field.limits and cause.startswith("give a number"):
        return t(
            "form.whole_number" if isinstance(field.default, int) else "form.number",
            low=field.limits[0],
            high=field.limits[1],
        )
    if field.kind == "windows":
        return t("form.windows")
    for ending, problem in (("timezone", "form.zone"), ("url", "form.address"), ("env", "form.variable")):
        if field.key.lower().endswith(ending):
            return t(problem)
    return t("form.refused", cause=cause)
