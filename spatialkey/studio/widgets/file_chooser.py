"""Choosing a file. The toolkit's own chooser can neither suggest a name nor take a path."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import one_line
from spatialkey.studio.widgets.dialogs import Dialogs
from spatialkey.studio.widgets.form import MUTED, TICKS, Form

_MOST_LISTED = 2000
_ROWS = 11
PROMPT = "choose..."

MoreRows = Callable[[Form, "FileChooser"], list[tuple[str, Any]]]


class FileChooser:
    """Lists folders and files with these suffixes. A typed name may be a whole path.

    Args:
        chosen: is given the files: one, unless there may be `several`, which a click then ticks.
        shortcuts: lists of files that are elsewhere, by title.
        options: makes more rows for the dialog.
    """

    def __init__(
        self,
        dialogs: Dialogs,
        title: str,
        start: Path,
        suffixes: tuple[str, ...],
        verb: str,
        chosen: Callable[[list[Path]], object],
        *,
        several: bool = False,
        shortcuts: Mapping[str, Mapping[str, Path]] | None = None,
        options: MoreRows | None = None,
    ) -> None:
        self._dialogs, self.suffixes, self._chosen = dialogs, suffixes, chosen
        self.folder, name = (start, "") if start.is_dir() else (start.parent, start.name)
        self._entries: list[Path] = []
        self._several, self._ticked = several, list[Path]()
        form = dialogs.new_form()
        self._list = form.named["Files"] = gui.ListView()
        self._list.set_max_visible_items(_ROWS)
        self._list.set_on_selection_changed(
            lambda _, double: form.later(partial(self._pick, double))
        )
        self._name = form.entry(
            "File name", lambda: name, lambda _: None, "a name, or a whole path"
        )
        self._place = form.text("", MUTED)
        self._show(self.folder)
        rows = [self._shortcut(form, *pair) for pair in (shortcuts or {}).items() if pair[1]]
        rows += [("Name", self._name), *(options(form, self) if options else ())]
        content = form.column(form.section(title, self._place), self._list, form.grid(*rows))
        dialogs.show(
            form, content, {"Cancel": None, verb: self._accept}, width=34, closes=("Cancel",)
        )

    def set_suffix(self, suffix: str) -> None:
        """List files of this kind, and end the name with it."""
        name, (old, *_) = self._name.text_value.strip(), self.suffixes
        self.suffixes = (suffix,)
        if name:
            self._name.text_value = name.removesuffix(old) + suffix
        self._show(self.folder)

    def _shortcut(self, form: Form, title: str, files: Mapping[str, Path]) -> tuple[str, Any]:
        def choose(name: str) -> None:
            if name in files:
                self._finish(files[name])

        return title, form.choice(title, lambda: [PROMPT, *files], lambda: PROMPT, choose)

    def _show(self, folder: Path) -> None:
        self.folder = folder = folder.resolve()
        try:
            with os.scandir(folder) as scan:
                found = [(not e.is_dir(), e.name) for e in scan if not e.name.startswith(".")]
            self._place.text = one_line(folder)
        except OSError as error:
            found, self._place.text = [], one_line(f"{folder}: {error.strerror}")
        listed = [(f, n) for f, n in found if not f or n.lower().endswith(self.suffixes)]
        listed = [(False, ".."), *sorted(listed, key=lambda e: (e[0], e[1].casefold()))][
            :_MOST_LISTED
        ]
        self._entries = [folder / name for _, name in listed]
        boxes = TICKS if self._several else ("", "")
        rows = [
            boxes[folder / name in self._ticked] + one_line(name)
            if is_file
            else f"{one_line(name)}/"
            for is_file, name in listed
        ]
        self._list.set_items(rows + [" " * n for n in range(1, _ROWS + 1 - len(rows))])
        self._list.selected_index = -1

    def _pick(self, double: bool) -> None:
        if not 0 <= self._list.selected_index < len(self._entries):
            return
        path = self._entries[self._list.selected_index]
        if path.is_dir():
            self._show(path)
        elif self._several:
            (self._ticked.remove if path in self._ticked else self._ticked.append)(path)
            self._show(self.folder)
        else:
            self._name.text_value = one_line(path.name)
            if double:
                self._accept()

    def _accept(self) -> None:
        if not (name := self._name.text_value.strip()):
            if self._ticked:
                self._finish()
            elif self.suffixes == ("",):  # A folder is wanted, and this is the one.
                self._finish(self.folder)
            return
        path = self.folder / os.path.expanduser(name)  # noqa: PTH111 (never raises)
        if os.path.isdir(path):  # noqa: PTH112
            self._name.text_value = ""
            self._show(path)
        else:
            self._finish(path)

    def _finish(self, *typed: Path) -> None:
        self._dialogs.close()
        self._chosen(list(dict.fromkeys([*self._ticked, *typed])))


def for_each(use: Callable[[Path], object], paths: list[Path]) -> None:
    for path in paths:
        use(path)


def choose_output(
    dialogs: Dialogs,
    title: str,
    start: Path,
    suffixes: tuple[str, ...],
    write: Callable[[Path], object],
    options: MoreRows | None = None,
    own: Path | None = None,
) -> None:
    """The title's first word is the button's. Any file but `own` is asked about if it exists."""

    def chosen(path: Path) -> None:
        if path.suffix.lower() not in suffixes:
            path = path.with_name(path.name + chooser.suffixes[0])
        if path.exists() and path != own:
            answers = {"Cancel": None, "Replace it": partial(write, path)}
            dialogs.ask(f"{path.name} already exists.", answers)
        else:
            write(path)

    verb = title.split()[0]
    chooser = FileChooser(
        dialogs, title, start, (start.suffix,), verb, partial(for_each, chosen), options=options
    )
