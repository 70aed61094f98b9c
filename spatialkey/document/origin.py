"""Saving over a file that another program may have saved since."""

import hashlib
import json
import os
import warnings
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from spatialkey.base.errors import SpatialkeyError, quoted, warn
from spatialkey.base.files.former import keeping_former
from spatialkey.base.names import unused_name
from spatialkey.base.state import state_folder
from spatialkey.document.opening import open_project
from spatialkey.document.saving import kind_for, save_project
from spatialkey.formats.kinds import FileKind
from spatialkey.formats.layout.writer import performance_json
from spatialkey.stage.project import Project
from spatialkey.stage.take import Take

_PATIENCE = 60.0  # Seconds, for another program's save.


class Origin:
    """A project's files, as this program last read or wrote them."""

    def __init__(self, path: Path | None = None) -> None:
        """Make it before the file is read, so that no save can come between unseen."""
        self._digests = {os.path.realpath(path): _digest(path)} if path else {}
        self._takes: tuple[Take, ...] = ()

    def read(self, project: Project) -> Project:
        self._takes = project.takes
        return project

    def save(
        self, path: Path, project: Project, kind: FileKind | None = None, *, adopted: bool = True
    ) -> Project:
        """Returns what was written, which has the takes that another program added.

        Unless that is `adopted` in the project's place, the next save brings them in again.
        """
        with ExitStack() as stack:
            with suppress(OSError):  # The save matters more.
                state_folder().mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(state_folder() / "saving.lock", _PATIENCE))
            key, notes, own = os.path.realpath(path), list[str](), project.takes
            if known := self._digests.get(key):
                changed = _digest(path) not in (known, None)
                project = self._with_theirs(path, project, kind) if changed else project
                stack.enter_context(keeping_former(changed, notes.append))
            save_project(path, project, kind)
            if adopted or project.takes is own:
                self._digests[key], self._takes = _digest(path), project.takes
        if notes:
            names = ", ".join(quoted(take.name) for take in project.takes[len(own) :])
            gained = f"its {names} is now among your takes, and " * bool(names)
            warn(f"another program saved {path.name} meanwhile; {gained}{notes[0]}")
        return project

    def _with_theirs(self, path: Path, project: Project, kind: FileKind | None) -> Project:
        """What cannot be brought in is still in the file that is kept."""
        kind = kind or kind_for(project)
        with suppress(SpatialkeyError), warnings.catch_warnings(action="ignore"):
            theirs, both = open_project(path), project
            if len(theirs.actors) == len(project.actors) == 1:
                theirs = theirs.renamed(theirs.lead.name, project.lead.name)
            known = set(map(_content, {*self._takes, *project.takes}))
            for take in (take for take in theirs.takes if _content(take) not in known):
                both = both.with_take(replace(take, name=unused_name(take.name, both.take_names)))
            return both if kind in ("stage", kind_for(both)) else project
        return project


def _digest(path: Path) -> bytes | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    return None


def _content(take: Take) -> bytes:
    """What was performed, whatever it is called."""
    performed = [performance_json(each) for each in take.performances]
    text = json.dumps(performed, default=lambda pose: pose.to_json())
    return hashlib.sha256(text.encode()).digest()
