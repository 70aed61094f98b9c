"""Keeping a copy of unsaved work, to offer after a crash."""

import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from filelock import FileLock, Timeout

from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.state import state_folder
from spatialkey.base.typed_json import Fields
from spatialkey.document.document import Document
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from spatialkey.formats.kinds import FileKind, kind_of
from spatialkey.stage.project import Project

_KEY = "autosave_of"


def autosave_folder() -> Path:
    return state_folder() / "autosave"


def _lock_for(file: Path) -> FileLock:
    """A running studio holds its autosave's lock. The system frees it however that studio ends."""
    return FileLock(file.with_suffix(".lock"), timeout=0, thread_local=False)


def _remove(file: Path) -> None:
    for each in (file, file.with_suffix(".lock")):
        with suppress(OSError):
            each.unlink()


class Autosave:
    def __init__(self, folder: Path | None = None) -> None:
        self._file = (folder or autosave_folder()) / f"{secrets.token_hex(6)}.json"
        self._lock = _lock_for(self._file)
        self._writer = threading.Thread()
        self._complained = False

    def keep(self, document: Document, project: Project) -> bool:
        """Start writing `project`, off the caller's thread. False if the last one is not done."""
        if self._writer.is_alive():
            return False
        origin = {"title": document.title, "path": document.path and str(document.path)}
        origin |= {"kind": document.kind} if document.kind not in (None, "layout") else {}
        marked = replace(project, extra={**project.extra, _KEY: origin})
        self._writer = threading.Thread(target=self._write, args=(marked,))
        self._writer.start()
        return True

    def _write(self, project: Project) -> None:
        try:
            if not self._lock.is_locked:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._lock.acquire()
            save_project(self._file, project)
        except (SpatialkeyError, OSError) as error:
            if not self._complained:
                warn(f"autosave is not working: {error}")
            self._complained = True

    def wait(self) -> None:
        if self._writer.is_alive():
            self._writer.join()

    def discard(self) -> None:
        self.wait()
        if self._lock.is_locked:
            self._lock.release()
            _remove(self._file)


@dataclass(frozen=True)
class Leftover:
    """The autosave of a studio that did not close properly."""

    file: Path

    def recover(self) -> Document:
        """The work as an unsaved document. The autosave stays until it is discarded."""
        project = open_project(self.file)
        extra = dict(project.extra)
        title, path, kind = "recovered", "", "layout"
        with suppress(SpatialkeyError):  # The work matters more than where it came from.
            origin = Fields(extra.pop(_KEY, {}), ("title", "path", "kind"))
            title, path = origin.get("title", str, title), origin.get("path", str, "")
            kind = origin.get("kind", str, kind)
        if kind_of(self.file) == "layout":  # Which names its actor after the file.
            project = project.renamed(project.lead.name, title.strip() or project.lead.name)
        document = Document(replace(project, extra=extra), Path(path) if path else None, title)
        document.kind = next((each for each in get_args(FileKind) if each == kind), None)
        document.mark_unsaved()
        return document

    def discard(self) -> None:
        _remove(self.file)


def leftovers(folder: Path | None = None) -> list[Leftover]:
    """The newest first."""
    found = []
    for file in (folder or autosave_folder()).glob("[!.]*.json"):
        with suppress(Timeout, OSError), _lock_for(file):
            found.append((file.stat().st_mtime, Leftover(file)))
    return [leftover for _, leftover in sorted(found, key=lambda pair: -pair[0])]
