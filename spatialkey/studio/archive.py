"""The File menu's commands for earlier versions, and for packing work to send."""

import time
from functools import partial
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.files.versions import Version, versions_of
from spatialkey.document.earlier import open_version
from spatialkey.document.packing import pack
from spatialkey.studio.files import Files
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.file_chooser import choose_output
from spatialkey.studio.widgets.form import MUTED

_ROWS = 8


def ask_for_version(session: Session, files: Files) -> None:
    document, form, chosen = session.document, files.dialogs.new_form(), 0
    if not (versions := versions_of(document.path) if document.path else []):
        raise SpatialkeyError("there is no earlier version yet; each save keeps the one before")

    def choose(row: int) -> None:
        nonlocal chosen
        chosen = row

    def read() -> None:
        news = f"This is the version of {_when(versions[chosen])}. Save it to go back to it."
        files.open_document(open_version(document, versions[chosen]), news)

    rows = [f"{n}.  {_when(v)},  {v.size / 1000:,.0f} kB" for n, v in enumerate(versions, 1)]
    content = form.section(
        f"Earlier versions of {quoted(document.title)}",
        form.listing("Versions", lambda: rows, lambda: chosen, choose, _ROWS),
        form.text("The file stays as it is until you save.", MUTED),
    )
    files.dialogs.show(form, content, {"Cancel": None, "Open": read})


def ask_to_pack(session: Session, files: Files) -> None:
    """The show, if one is open. What is packed is what is saved."""

    def write(file: Path, folder: Path) -> None:
        count = len(pack(file, folder))
        session.say(f"Packed {count} file{'s' * (count != 1)} into {folder}.")

    def choose() -> None:
        file = session.show.file or session.document.path
        assert file
        start = file.with_name(f"{file.stem.replace('.', '-')}-packed")
        choose_output(files.dialogs, "Pack into a new folder", start, ("",), partial(write, file))

    files.save(choose) if files.unsaved or not session.document.path else choose()


def _when(version: Version) -> str:
    return time.strftime("%d %B %Y at %H:%M:%S", time.localtime(version.saved / 1e9))
