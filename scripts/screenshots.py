"""Make docs/screenshots/ from the sample profile. It needs `rsvg-convert` and a font with Chinese.

Run it from the top of the checkout: `python -m scripts.screenshots`.
"""

import asyncio
from pathlib import Path

from tests.workbench.driver import workbench
from tests.workbench.picture import save_png
from tests.workbench.scenes import SCENES, play, sample

FOLDER = Path(__file__).parents[1] / "docs" / "screenshots"
SIZE = (140, 36)


async def main():
    FOLDER.mkdir(exist_ok=True)
    for lang in ("en", "zh"):
        with sample() as engine:
            async with workbench(engine, size=SIZE, lang=lang, demo=True) as ui:
                for tab in SCENES:
                    await play(ui, tab, lang)
                    save_png(ui.app, FOLDER / f"{tab}-{lang}.png")


if __name__ == "__main__":
    asyncio.run(main())
