"""The characters, layouts and profiles that ship with the program."""

import os
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import is_under, local_name, relative_name, require_ordinary

_SUFFIXES = {
    "characters": ".glb",
    "layouts": ".json",
    "trackers": ".toml",
    "displays": ".toml",
    "scenes": ".toml",
    "stages": ".json",
}
_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the data inside the package; a checkout keeps it at the top level.
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent


def bundled(kind: str) -> dict[str, Path]:
    """Bundled files by name. `kind` is the name of their folder, such as "layouts"."""
    return {path.stem: path for path in sorted((_ROOT / kind).glob(f"*{_SUFFIXES[kind]}"))}


def bundled_name(kind: str, path: Path) -> str | None:
    """The name of the bundled file at `path`, if it is one."""
    return path.stem if bundled(kind).get(path.stem) == path.resolve() else None


def locate(name: str | os.PathLike[str], *kinds: str, beside: Path = Path()) -> Path:
    """The file that `name` means: a path relative to `beside`, or else a bundled name."""
    path = beside / name
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110 (never raises, even on odd names)
        return path
    choices = _choices(kinds)
    # With its suffix, a name tells a scene from the character that it is named after.
    scenes = {file.name: file for file in bundled("scenes").values() if "scenes" in kinds}
    if found := (choices | scenes).get(os.fspath(name)):
        return found
    if os.path.isdir(path):  # noqa: PTH112
        raise SpatialkeyError(f"{path}: this is a folder, not a file")
    hint = "" if path.suffix else f"; the bundled names are: {', '.join(sorted(choices))}"
    raise SpatialkeyError(f"{path}: no such file{hint}")


def locate_named(name: str, owner: Path, *kinds: str) -> Path:
    """The file that another one names. Those typed on Windows use backslashes."""
    folder = owner.resolve().parent if owner.is_symlink() else owner.parent
    exact = os.path.exists(folder / local_name(name))  # noqa: PTH110
    found = locate(name if exact else name.strip().replace("\\", "/"), *kinds, beside=folder)
    with located(found):
        require_ordinary(found)
    return found


def name_from(folder: Path, file: Path, *kinds: str) -> str:
    """The name by which `locate_named` finds `file` again, for an owner in `folder`."""
    if _choices(kinds).get(file.stem) == file.resolve() and not (folder / file.stem).is_file():
        return file.stem
    return relative_name(file, folder)


def _choices(kinds: tuple[str, ...]) -> dict[str, Path]:
    return {name: file for kind in reversed(kinds) for name, file in bundled(kind).items()}


def is_bundled(path: Path) -> bool:
    return any(bundled_name(kind, path) for kind in _SUFFIXES)


def comes_with_us(path: Path) -> bool:
    """Whether it is any of the bundled folders' files, such as a demo's inputs."""
    return any(is_under(path, _ROOT / kind) for kind in _SUFFIXES)
