"""The panel's section for a volumetric display."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.studio.captions import shortened
from spatialkey.studio.files import Files
from spatialkey.studio.form import MUTED, Form
from spatialkey.studio.session import Session
from spatialkey.volumetric.display import described
from spatialkey.volumetric.slicer import STYLES

_OPEN = "Open a profile..."


def dome_section(form: Form, session: Session, files: Files) -> Any:
    dome = session.dome

    def choose(name: str) -> None:
        if name == _OPEN:
            files.choose_input("Open a display profile", (".toml",), dome.open_profile)
        else:
            dome.choose_display(name)

    def export() -> None:
        take, suffix = session.require_take(), dome.formats[dome.format]
        files.exporter.require_idle()

        def start(path: Path) -> None:
            files.exporter.start(dome.export(take, path))

        name = re.sub(r"[^\w-]+", "-", f"{session.document.title} {take.name}") + suffix
        files.choose_output(f"Export {shortened(take.name)}", name, (suffix,), start)

    def note() -> str:
        return "Clipped: it reaches outside." if dome.clipped else described(dome.display)

    displays = form.choice("Display", lambda: [*dome.displays, _OPEN], lambda: dome.name, choose)
    styles = form.choice(
        "Style",
        lambda: STYLES,
        lambda: dome.style,
        dome.choose_style,
        "Every edge, fewer edges, the surface's outline, or the bones",
    )
    address = form.entry(
        "Send volumes", lambda: str(dome.address or ""), dome.send_to, "HOST:PORT, then Enter"
    )
    formats = form.choice(
        "Slice format",
        lambda: list(dome.formats),
        lambda: dome.format,
        partial(setattr, dome, "format"),
    )
    return form.section(
        "Volumetric display",
        form.grid(
            ("Display", displays), ("Style", styles), ("Send to", address), ("Export as", formats)
        ),
        form.check("Slice targets and cursors too", lambda: dome.marked, dome.set_marked),
        form.row(
            form.button("Export slices...", export, "Slice the take", enabled=lambda: session.take),
            None,
        ),
        form.text(note, MUTED),
    )
