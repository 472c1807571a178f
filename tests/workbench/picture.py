"""The screen as lines, and as a picture in which every character sits in its cell, Chinese included."""

import subprocess
from html import escape

from rich.cells import cell_len

CELL, LINE, MARGIN = 9, 19, 10
FONTS = "'DejaVu Sans Mono', Menlo, Consolas, 'Noto Sans Mono CJK SC', monospace"
# Fonts leave gaps between these, so they are drawn as shapes: (left, top, right, bottom), in parts of a cell.
BLOCKS = {
    **{glyph: (0, 1 - eighths / 8, 1, 1) for eighths, glyph in enumerate("▁▂▃▄▅▆▇█", 1)},
    "▌": (0, 0, 0.4, 1),
    "▐": (0.6, 0, 1, 1),
    "─": (0, 0.47, 1, 0.53),
    "━": (0, 0.4, 1, 0.6),
    "│": (0.44, 0, 0.56, 1),
}
CORNERS = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}


def screen_lines(app):
    return app.screen._compositor.render_strips()


def save_png(app, path):
    """Needs `rsvg-convert`, and a font with Chinese."""
    subprocess.run(["rsvg-convert", "--output", str(path)], input=svg(app).encode(), check=True)


def svg(app):
    theme = app.current_theme
    backs, marks = [], []
    for row, line in enumerate(screen_lines(app)):
        column = 0
        for text, style, _ in line:
            ink = style.color.get_truecolor().hex if style and style.color else theme.foreground
            paper = style.bgcolor.get_truecolor().hex if style and style.bgcolor else theme.background
            if style and style.reverse:
                ink, paper = paper, ink
            backs.append(_rectangle(column, row, (0, 0, cell_len(text), 1), paper))
            if style and style.underline:
                marks.append(_rectangle(column, row, (0, 0.9, cell_len(text), 0.95), ink))
            for glyph in text:
                marks.append(_glyph(glyph, column, row, ink, style))
                column += cell_len(glyph)
    width, height = app.size.width * CELL + 2 * MARGIN, app.size.height * LINE + 2 * MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="{FONTS}">'
        f'<rect width="100%" height="100%" rx="8" fill="{theme.background}"/>'
        f'<g transform="translate({MARGIN} {MARGIN})">{"".join(backs)}{"".join(marks)}</g></svg>'
    )


def _rectangle(column, row, part, colour):
    left, top, right, bottom = part
    return (
        f'<rect x="{(column + left) * CELL:.1f}" y="{(row + top) * LINE:.1f}" width="{(right - left) * CELL:.1f}" '
        f'height="{(bottom - top) * LINE:.1f}" fill="{colour}"/>'
    )


def _glyph(glyph, column, row, ink, style):
    x, y = column * CELL, row * LINE
    if glyph == " ":
        return ""
    if glyph in BLOCKS:
        return _rectangle(column, row, BLOCKS[glyph], ink)
    if glyph in CORNERS:
        across, down = CORNERS[glyph]
        path = f"M{x + CELL / 2 * (1 + across)} {y + LINE / 2}q{-across * CELL / 2} 0 {-across * CELL / 2} {down * 5}"
        return f'<path d="{path}v{down * (LINE / 2 - 5)}" fill="none" stroke="{ink}" stroke-width="1.1"/>'
    weight = ' font-weight="bold"' * bool(style and style.bold) + ' font-style="italic"' * bool(style and style.italic)
    size, middle = (17 if cell_len(glyph) == 2 else 15), x + cell_len(glyph) * CELL / 2
    place = f'x="{middle}" y="{y + 15}" text-anchor="middle"'
    return f'<text {place} font-size="{size}" fill="{ink}"{weight}>{escape(glyph)}</text>'
