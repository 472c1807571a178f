"""The two themes. Beside Textual's variables they define $muted, $faint, $cursor, $cursor-blurred and $found."""

from textual.theme import Theme


def _variables(*, muted: str, faint: str, cursor: str, blurred: str, found: str) -> dict[str, str]:
    return {
        "muted": muted,  # Secondary text.
        "faint": faint,  # Lines and borders.
        "cursor": cursor,
        "cursor-blurred": blurred,
        "found": found,  # Behind a quote or a match.
        "scrollbar": faint,
        "input-selection-background": cursor,
    }


THEMES = (
    Theme(
        "suzu-dark",
        primary="#82aaff",
        secondary="#c3a1f5",
        accent="#f2c17d",
        success="#8fd19e",
        warning="#f0a868",
        error="#f47f8b",
        foreground="#d9deea",
        background="#14161f",
        surface="#1c1f2b",
        panel="#252a3a",
        variables=_variables(muted="#8d96b0", faint="#3d445c", cursor="#2c3a60", blurred="#202433", found="#5a4820"),
    ),
    Theme(
        "suzu-light",
        primary="#2a5bc4",
        secondary="#7743b8",
        accent="#955a00",
        success="#1f7a42",
        warning="#ad4f08",
        error="#bf2a3d",
        foreground="#262a36",
        background="#fbfaf6",
        surface="#f1efe8",
        panel="#e5e2d8",
        dark=False,
        variables=_variables(muted="#636979", faint="#c2c0b8", cursor="#d3e0fa", blurred="#eeece5", found="#fbe39a"),
    ),
)
