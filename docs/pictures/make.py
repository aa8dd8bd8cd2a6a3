"""Draws the manual's pictures from the demo: python docs/pictures/make.py"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from textual.pilot import Pilot

import kbstore
from kbstore import example
from kbstore_tui import KBStoreApp

SIZE = 132, 34
PARCEL = {"country": "Belgium", "contents": "glassware", "weight_kg": 4, "length_cm": 35}


async def press(app: KBStoreApp, pilot: Pilot[None], *keys: str) -> None:
    for key in keys:
        await pilot.press(key)
        await pilot.pause(0.5)
        while app.jobs.busy:
            await pilot.pause(0.5)


def save(app: KBStoreApp, name: str) -> None:
    svg = app.export_screenshot(title="kbstore demo", simplify=True)
    # The picture fetches no font, and keeps the same ids from one run to the next.
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, Consolas, monospace")
    svg = svg.replace("font-size: 20px", "font-size: 20.26px").replace("<svg ", '<svg xml:space="preserve" ')
    svg = re.sub(r"terminal-\d+", name, svg)
    lines = [line.strip() for line in svg.splitlines() if line.strip()]
    Path(__file__).with_name(f"{name}.svg").write_text("\n".join(lines) + "\n", encoding="utf-8")


async def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with (
        tempfile.TemporaryDirectory() as folder,
        kbstore.open(Path(folder, "demo.db"), author="demo") as store,
    ):
        kb = kbstore.load_demo(store)
        kb.sessions.start("price_eur", PARCEL)
        misspelt = [item.reasons[0].kind for item in kb.queue()].index("spelling")
        app = KBStoreApp(store, example.NAME)
        async with app.run_test(size=SIZE) as pilot:
            await press(app, pilot, "home", *["down"] * misspelt)
            save(app, "queue")
            await press(app, pilot, "T")
            save(app, "table")
            await press(app, pilot, "escape", "3", "enter", "down", "enter")
            save(app, "session")


if __name__ == "__main__":
    asyncio.run(main())
