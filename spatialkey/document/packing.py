"""Copying a file and all that it names into one folder, to send to someone."""

import os
import shutil
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.base.bundled import comes_with_us, is_bundled, locate, locate_named
from spatialkey.base.errors import SpatialkeyError, located, warn
from spatialkey.base.files.reading import cause_of, is_under, noting_reads, read_text
from spatialkey.base.files.writing import scratch_in, write_atomically
from spatialkey.base.names import portable_name
from spatialkey.base.typed_json import Fields, dump_readably, parse_typed
from spatialkey.behaviour.scene import Scene
from spatialkey.document.opening import BUNDLED_KINDS, FileName, open_project, show_layouts
from spatialkey.formats.character_file import load_character
from spatialkey.formats.kinds import kind_of
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.formats.scene.reader import load_scene, parse_scene
from spatialkey.formats.sound_file import load_sound
from spatialkey.tracking.profile import load_profile

# The keys, in any of our JSON files, whose values may name other files.
_NAMING = ("character", "file", "layout", "layouts", "transitions", "scene", "path", "avatar")
_PROFILES = ("inputs", "tracker")


def pack(name: FileName, folder: Path) -> list[Path]:
    """Into a folder that is new or empty. Returns its files, of which the first is this one's."""
    file, final = locate(name, *BUNDLED_KINDS), folder.resolve()
    try:
        if final.exists() and (final.is_file() or any(final.iterdir())):
            raise SpatialkeyError(f"{folder}: this is not a new or an empty folder")
        with scratch_in(final.parent) as scratch:
            scratch.mkdir(parents=True)
            packed = _Packer(scratch, file).bring(file)
            _require_whole(file, scratch, packed)
            if final.exists():
                final.rmdir()
            scratch.rename(final)
    except OSError as error:
        raise SpatialkeyError(f"{folder}: cannot write: {cause_of(error)}") from None
    others = sorted(each for each in folder.rglob("*") if each.is_file())
    return list(dict.fromkeys([folder / packed, *others]))


class _Packer:
    """It copies only what opening reads, so a stranger's file cannot name a private one."""

    def __init__(self, folder: Path, file: Path) -> None:
        self._folder, self._names = folder, dict[Path, str]()
        self._taken: set[str] = set()
        self._sounds: set[Path] = set()
        self._used = _files_of(partial(self._open, file))

    def bring(self, file: Path) -> str:
        """Its name in the folder."""
        if (key := file.resolve()) in self._names:
            return self._names[key]
        if key in self._sounds or file.suffix.lower() == ".csv":
            name = self._copied(file, {key})
        elif (kind := kind_of(file)) == "character":
            name = self._copied(file, _files_of(partial(load_character, file)))
        elif kind == "scene":
            name = self._copied(file, _files_of(lambda: _read_demos(load_scene(file))))
        else:
            name = self._names[key] = self._free(file.stem, file.suffix)
            content = self._rewritten(parse_typed(read_text(file)), file)
            write_atomically(self._folder / name, dump_readably(content) + "\n")
        self._names[key] = name
        return name

    def _open(self, file: Path) -> None:
        for each in _stages(file):
            for sound in dict.fromkeys(take.sound for take in open_project(each).takes):
                try:
                    if sound and sound.unproven is not None:
                        raise SpatialkeyError(
                            f"{sound.file}: choose it again, with Take > Sound..."
                        )
                    if sound and sound.file.resolve() not in self._sounds:
                        load_sound(sound.file)
                        self._sounds.add(sound.file.resolve())
                except SpatialkeyError as error:
                    warn(f"a sound is left out: {error}")

    def _rewritten(self, value: Any, owner: Path, key: str = "") -> Any:
        if isinstance(value, str) and key in (*_NAMING, *_PROFILES):
            return self._renamed(value, owner, key)
        if isinstance(value, list) and value and isinstance(value[0], dict | str):
            return [self._rewritten(item, owner, key) for item in value]
        if isinstance(value, dict) and key == "scenes":
            return value | {"file": self._stored_scene(Fields(value, ("file", "texts")), owner)}
        if isinstance(value, dict):
            return {k: self._rewritten(v, owner, k.strip().casefold()) for k, v in value.items()}
        return value

    def _renamed(self, name: str, owner: Path, key: str) -> str:
        """What is bundled, or is no file's name, stays as it is."""
        try:
            file = locate_named(name, owner)
        except SpatialkeyError:
            return name
        if key in _PROFILES:
            return self._copied(file, _files_of(partial(load_profile, file)))
        if key == "avatar":
            self._used |= _files_of(partial(load_character, file))
        if is_bundled(file):
            return file.name if file.suffix == ".toml" else file.stem
        return self.bring(file) if file.resolve() in self._used or comes_with_us(file) else name

    def _stored_scene(self, fields: Fields, owner: Path) -> str:
        """A stage has its text, which names files as seen from the scene's own."""
        name, (text, *included) = fields.get("file", str), fields.get("texts", list)
        file = owner.parent / name
        if not (Path(name).suffix or file.is_file()):
            return name
        used = _files_of(lambda: _read_demos(parse_scene(text, file, included)))
        return self._copied(file, used) if used else Path(name).name

    def _copied(self, file: Path, files: set[Path]) -> str:
        """Files that name each other keep their places, in a folder of their own."""
        if files <= {file.resolve()} and file.is_file():
            shutil.copyfile(file, self._folder / (name := self._free(file.stem, file.suffix)))
            return name
        file, home = file.parent.resolve() / file.name, self._free(file.stem, "-files")
        with located(file):
            if len({each.anchor for each in (file, *files)}) > 1:
                raise SpatialkeyError("it names a file on another drive; move that beside it")
        root = os.path.commonpath([each.parent for each in (file, *files)])
        (self._folder / home / file.parent.relative_to(root)).mkdir(parents=True)
        for each in files:
            (copy := self._folder / home / each.relative_to(root)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copyfile(each, copy)
        return (home / file.relative_to(root)).as_posix()

    def _free(self, stem: str, suffix: str) -> str:
        """Distinct on a disk that ignores case."""
        name, number = portable_name(stem) + suffix, 1
        while name.casefold() in self._taken:
            name = f"{portable_name(stem)}_{(number := number + 1)}{suffix}"
        self._taken.add(name.casefold())
        return name


def _stages(file: Path) -> list[Path]:
    return show_layouts(file) if kind_of(file) == "show" else [file]


def _read_demos(scene: Scene) -> list[Path]:
    """Returns its own files, which a stage that has their texts does not read."""
    for demo in scene.demos.values():
        read_inputs(demo)
    return [file for file in scene.files if file.suffix == ".toml" and file.is_file()]


def _files_of(read: Callable[[], object]) -> set[Path]:
    """Those that it reads or returns, unless they are bundled."""
    with noting_reads() as noted:
        more = read()
    files = [*noted, *(more if isinstance(more, list) else ())]
    return {file.resolve() for file in files if not comes_with_us(file)}


def _require_whole(file: Path, folder: Path, packed: str) -> None:
    with located(f"{file}: it cannot be packed"), warnings.catch_warnings(action="ignore"):
        used = _files_of(lambda: tuple(map(open_project, _stages(folder / packed))))
        if outside := sorted(each for each in used if not is_under(each, folder)):
            raise SpatialkeyError(
                f"a scene names {outside[0]} by its whole path; make that relative"
            )
