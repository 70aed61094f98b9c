"""The panel's page for what goes out: pictures, streams, a display, and a show's layouts."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.formats import character_file
from spatialkey.formats.layout.writer import is_plain_layout
from spatialkey.stage.cameras import SHOT_SIZES
from spatialkey.studio.audience import section as audience
from spatialkey.studio.files import Files
from spatialkey.studio.pages import cameras, streams
from spatialkey.studio.session import Session
from spatialkey.studio.show.show import Show
from spatialkey.studio.widgets.form import MUTED, Form
from spatialkey.studio.widgets.lettering import shortened
from spatialkey.volumetric.display import described
from spatialkey.volumetric.slicer import STYLES

_OPEN = "Open a profile..."
_TIPS = {
    "Picture": "The audience's window, and cameras",
    "Streams": "VMC and OSC, to other programs",
    "Volumes": "A volumetric display",
    "Layouts": "The layout that is performed (Page Up, Page Down)",
    "Add...": "Other layouts or characters, to switch to",
    "Remove": "Take this layout out of the show. Disconnect first.",
    "Style": "Every edge, fewer edges, the outline, the bones, or colours as seen from the front",
    "Holds": "The whole stage, or the first actor's upper body or head",
    "Export slices...": "Slice the take",
}


def output_page(form: Form, session: Session, files: Files) -> Any:
    form.tips = _TIPS | cameras.TIPS | streams.TIPS | audience.TIPS
    layouts = (
        [_layouts(form, session.show, files)] if is_plain_layout(session.document.project) else []
    )
    topics = {
        "Picture": form.column(
            audience.audience_section(form, session), cameras.cameras_section(form, session)
        ),
        "Streams": streams.streams_section(form, session.show, files),
        "Volumes": _dome(form, session, files),
    }
    chosen = _Topic(session)
    buttons = (form.button(t, partial(chosen.set, t), lit=partial(chosen.shows, t)) for t in topics)
    return form.column(
        form.row(),
        form.left(*buttons),
        *(form.shown_if(partial(chosen.shows, topic), part) for topic, part in topics.items()),
        *layouts,
    )


class _Topic:
    """The part of the page that is shown. It turns to a newly chosen camera, and to the dome."""

    def __init__(self, session: Session) -> None:
        self._session, self._name = session, "Picture"
        self._camera, self._domed = session.camera.chosen, False

    def set(self, name: str) -> None:
        self._name = name

    def shows(self, name: str) -> bool:
        camera, domed = self._session.camera.chosen, self._session.show.dome.shown
        if camera != self._camera:
            self._name = "Picture"
        elif domed and not self._domed:
            self._name = "Volumes"
        self._camera, self._domed = camera, domed
        return name == self._name


def _layouts(form: Form, show: Show, files: Files) -> Any:
    def titles() -> list[str]:
        return [f"{number}  {each.title}" for number, each in enumerate(show.documents, 1)]

    layout = form.choice(
        "Layouts",
        titles,
        lambda: dict(zip(show.documents, titles(), strict=True)).get(show.document),
        lambda title: show.switch(titles().index(title)),
    )
    suffixes = (".json", *character_file.SUFFIXES)
    add = form.button(
        "Add...",
        partial(files.choose_input, "Add to the show", suffixes, show.add_layout, several=True),
    )
    remove = form.button(
        "Remove",
        partial(files.unless_unsaved, show.remove_layout),
        enabled=lambda: len(show.documents) > 1 and not show.link,
    )
    return form.section("Layouts of the show", form.left(layout, add, remove))


def _dome(form: Form, session: Session, files: Files) -> Any:
    dome = session.show.dome

    def choose(name: str) -> None:
        if name == _OPEN:
            files.choose_input("Open a display profile", (".toml",), dome.open_profile)
        else:
            dome.choose_display(name)
        session.frame_all()

    def hold(size: Any) -> None:
        dome.choose_size(size)
        session.frame_all()

    def export() -> None:
        take, suffix = files.require_take(), dome.formats[dome.format]
        files.exporter.require_idle()

        def start(path: Path) -> None:
            files.exporter.start(dome.export(take, path))

        name = re.sub(r"[^\w-]+", "-", f"{session.document.title} {take.name}") + suffix
        files.choose_output(f"Export {shortened(take.name)}", name, (suffix,), start)

    def note() -> str:
        return "Clipped: it reaches outside." if dome.clipped else described(dome.display)

    displays = form.choice("Display", lambda: [*dome.displays, _OPEN], lambda: dome.name, choose)
    sizes = form.choice("Holds", lambda: SHOT_SIZES, lambda: dome.size, hold)
    styles = form.choice("Style", lambda: STYLES, lambda: dome.style, dome.choose_style)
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
            ("Display", displays),
            ("Holds", sizes),
            ("Style", styles),
            ("Send to", address),
            ("Export as", formats),
        ),
        form.check(
            "Slice targets and cursors too", lambda: dome.marked, partial(setattr, dome, "marked")
        ),
        form.left(form.button("Export slices...", export, enabled=lambda: session.document.take)),
        form.text(note, MUTED),
    )
