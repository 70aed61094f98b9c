"""Exporting a take in the format that a file's suffix names. Only video loads Open3D."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError, quoted, warn
from spatialkey.base.files import replacing
from spatialkey.base.names import file_names
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose
from spatialkey.export.options import ANIMATIONS, SUFFIXES, USUAL, ExportOptions, named_for
from spatialkey.export.pictures.options import check_pictures, is_picture
from spatialkey.formats.bvh.writer import check_bvh, write_bvh
from spatialkey.formats.gltf.writer import write_glb
from spatialkey.formats.path_file import write_path
from spatialkey.formats.scene.inputs import write_inputs
from spatialkey.formats.sound_file import load_sound, write_wav
from spatialkey.motion.sound import RATE
from spatialkey.stage.frame import SCENERY, figures
from spatialkey.stage.frames import DEFAULT_FPS, frames_in, performed
from spatialkey.stage.take import Take


class Exported(NamedTuple):
    """
    Attributes:
        what: such as "16 frames at 30 fps". `clip` is the name that it has in the first GLB.
        sound: the file beside them that holds the take's sound.
    """

    files: list[Path]
    what: str
    clip: str | None = None
    sound: Path | None = None

    def __str__(self) -> str:
        """All but the first file's name."""
        text = f"clip {quoted(self.clip)}, " * bool(self.clip) + self.what
        text += "".join(f", and {file.name}" for file in self.files[1:])
        return text + (f"; {self.sound.name} starts at the first frame" if self.sound else "")


def check_suffix(path: Path, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    if path.suffix.lower() not in suffixes:
        raise SpatialkeyError(f"{path}: the name must end in one of {', '.join(suffixes)}")


def check_export(
    take: Take, path: Path, options: ExportOptions = USUAL, *, name_all: bool = False
) -> None:
    """Refuse what cannot work, before any time is spent."""
    if is_picture(path):
        check_pictures(take, path, options.pictures)
    else:
        check_suffix(path)
    suffix, files = path.suffix.lower(), _files(take, path, name_all).values()
    for actor in take.actors:
        reels = actor.repertoire.reels if actor.repertoire else ()
        sources = [*(reel.file for reel in reels), *(actor.scene.files if actor.scene else ())]
        for file in (path, *files):
            if file.resolve() == actor.character.file.resolve():
                raise SpatialkeyError(
                    f"{file}: this is the character's own file; choose another name"
                )
            if file.resolve() in {source.resolve() for source in sources}:
                raise SpatialkeyError(f"{file}: the take plays from this file; choose another name")
        if suffix == ".bvh":
            check_bvh(actor.character)
    if not files:
        raise SpatialkeyError(
            f"{path}: a CSV holds cursors or a scene's inputs, and this take has neither"
        )


def export_take(
    take: Take,
    path: Path,
    fps: float = DEFAULT_FPS,
    progress: Progress = ignore_progress,
    poses: Mapping[str, Pose] | None = None,
    *,
    options: ExportOptions = USUAL,
    name_all: bool = False,
) -> Exported:
    """`poses` are its frames, if they are known.

    With a file for each actor, the first has the name that was asked for, unless `name_all`.
    """
    check_export(take, path, options, name_all=name_all)
    if is_picture(path):
        from spatialkey.export.pictures.video import write_pictures

        return Exported([path], write_pictures(path, take, fps, options.pictures, progress))
    suffix, files = path.suffix.lower(), _files(take, path, name_all)
    if suffix == ".csv":
        whats = [_write_csv(take, name, file) for name, file in files.items()]
        return Exported(list(files.values()), f"{whats[0]}, {take.duration:.2f} s")
    poses, clips = poses or performed(take, fps, progress), list[str]()
    characters = figures(take.actors, take.scenery)
    hidden = {actor.name: actor.hidden_names("part") for actor in take.actors}
    for name, file in files.items():
        if suffix == ".glb":
            gone = hidden.get(name, ())
            clips.append(write_glb(file, characters[name], poses[name], fps, take.name, gone))
        else:
            write_bvh(file, characters[name], poses[name], fps)
    what = f"{frames_in(take.duration, fps)} frames at {fps:g} fps"
    beside = _write_sound_beside(take, path)
    return Exported(list(files.values()), what, next(iter(clips), None), beside)


def _files(take: Take, path: Path, name_all: bool) -> dict[str, Path]:
    """By the name of the figure that each is for."""
    suffix, names = path.suffix.lower(), [actor.name for actor in take.actors]
    if suffix == ".csv":
        able = [each for each in take.performances if not each.actor.repertoire]
        names = [each.actor.name for each in [e for e in able if not e.is_blank] or able[:1]]
    elif suffix not in ANIMATIONS:
        names = names[:1]
    elif suffix == ".glb" and not take.scenery.is_bare:
        names.append(SCENERY)
    plain = int(len(names) == 1 or not name_all)
    stems = file_names(name or "scenery" for name in names[plain:])
    files = [*[path] * plain, *(named_for(path, stem) for stem in stems)]
    return dict(zip(names, files, strict=False))


def _write_csv(take: Take, actor: str, path: Path) -> str:
    performance = take.performance(actor)
    assert performance
    if performance.actor.scene and (performance.log or not performance.moving_spaces):
        write_inputs(path, performance.log, round(take.span[1] / STEP))
        return "inputs"
    write_path(path, performance.flattened(take.trim))
    return "cursor path"


def _write_sound_beside(take: Take, path: Path) -> Path | None:
    """`NAME-sound.wav`, cut so that it starts at the first frame."""
    if take.sound is None:
        return None
    file, (start, end) = path.with_name(f"{path.stem}-sound.wav"), take.span
    try:
        if take.sound.unproven is not None:
            raise SpatialkeyError(f"{take.sound.file}: choose it again, with Take > Sound...")
        if file.resolve() == take.sound.file.resolve():
            raise SpatialkeyError(f"{file} is the take's own sound")
        sound = load_sound(take.sound.file)
        with replacing(file) as scratch:
            write_wav(scratch, sound.excerpt(start - take.sound.start, round((end - start) * RATE)))
    except SpatialkeyError as error:
        warn(f"the sound was not written: {error}")
        return None
    return file
