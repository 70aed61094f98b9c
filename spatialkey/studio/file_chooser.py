"""Choosing a file. The toolkit's own chooser can neither suggest a name nor take a path."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from open3d.visualization import gui

from spatialkey.base.errors import one_line
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.form import MUTED

_MOST_LISTED = 2000


class FileChooser:
    """Lists folders and files with these suffixes. A typed name may be a whole path."""

    def __init__(
        self,
        dialogs: Dialogs,
        title: str,
        start: Path,
        suffixes: tuple[str, ...],
        verb: str,
        chosen: Callable[[Path], object],
    ) -> None:
        self._dialogs, self._suffixes, self._chosen = dialogs, suffixes, chosen
        self._folder, name = (start, "") if start.is_dir() else (start.parent, start.name)
        self._entries: list[Path] = []
        form = dialogs.new_form()
        self._list = form.named["Files"] = gui.ListView()
        self._list.set_max_visible_items(12)
        self._list.set_on_selection_changed(
            lambda _, double: form.later(partial(self._pick, double))
        )
        self._name = form.entry(
            "File name", lambda: name, lambda _: None, "a name, or a whole path"
        )
        self._place = form.text("", MUTED)
        self._show(self._folder)
        content = form.column(
            form.section(title, self._place), self._list, form.grid(("Name", self._name))
        )
        dialogs.show(
            form, content, {"Cancel": None, verb: self._accept}, width=34, closes=("Cancel",)
        )

    def _show(self, folder: Path) -> None:
        self._folder = folder = folder.resolve()
        try:
            with os.scandir(folder) as scan:
                found = [(not e.is_dir(), e.name) for e in scan if not e.name.startswith(".")]
            self._place.text = one_line(folder)
        except OSError as error:
            found, self._place.text = [], one_line(f"{folder}: {error.strerror}")
        listed = [(f, n) for f, n in found if not f or n.lower().endswith(self._suffixes)]
        listed = [(False, ".."), *sorted(listed, key=lambda e: (e[0], e[1].casefold()))][
            :_MOST_LISTED
        ]
        self._entries = [folder / name for _, name in listed]
        rows = [one_line(name) + "/" * (not is_file) for is_file, name in listed]
        self._list.set_items(rows + [" " * n for n in range(1, 13 - len(rows))])
        self._list.selected_index = -1

    def _pick(self, double: bool) -> None:
        if not 0 <= self._list.selected_index < len(self._entries):
            return
        path = self._entries[self._list.selected_index]
        if path.is_dir():
            self._show(path)
        else:
            self._name.text_value = one_line(path.name)
            if double:
                self._accept()

    def _accept(self) -> None:
        if not (name := self._name.text_value.strip()):
            return
        path = self._folder / os.path.expanduser(name)  # noqa: PTH111 (never raises)
        if os.path.isdir(path):  # noqa: PTH112
            self._name.text_value = ""
            self._show(path)
        else:
            self._dialogs.close()
            self._chosen(path)
