"""Exporting a take in the format that a file's suffix names. Only video loads Open3D."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError, located, quoted, warn
from spatialkey.base.files.writing import replacing
from spatialkey.base.names import file_names
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.base.step import STEP
from spatialkey.character.character import Character
from spatialkey.character.humanoid.retarget import matched_bones, require_humanoid
from spatialkey.character.pose import Pose
from spatialkey.export.clips import baked, write_animation
from spatialkey.export.options import (
    ANIMATIONS,
    SEVERAL_CLIPS,
    SUFFIXES,
    USUAL,
    ExportOptions,
    named_for,
)
from spatialkey.export.pictures.options import check_pictures, is_picture
from spatialkey.formats.bvh.writer import check_bvh
from spatialkey.formats.gltf.animation import WrittenClip
from spatialkey.formats.keys.baked import BakedClip
from spatialkey.formats.path_file import write_path
from spatialkey.formats.scene.inputs import write_inputs
from spatialkey.formats.sound_file import load_sound, write_wav
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.sound import RATE
from spatialkey.stage.frame import SCENERY, figures
from spatialkey.stage.frames import DEFAULT_FPS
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
    _check(take, path, _files(take, path, name_all).values(), options)


def _check(take: Take, path: Path, files: Collection[Path], options: ExportOptions) -> None:
    options.check(path)
    suffix = path.suffix.lower()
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
        elif suffix == ".vrma":
            with located(f"{path}: VRM Animation is for humanoids"):
                require_humanoid(actor.character, matched_bones(actor.character))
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
    with baked(take, fps, options, progress, poses) as clips:
        written = [
            _write(file, name, [take], [clips[name]], options, progress)
            for name, file in files.items()
        ]
        what = _frames([clips[take.lead.actor.name]], written[0], options)
    name = next((clip.name for clip in written[0]), None)
    return Exported(list(files.values()), what, name, _write_sound_beside(take, path))


def check_together(takes: Sequence[Take], path: Path, options: ExportOptions) -> dict[str, Path]:
    """As `check_export`, for `export_together`. Returns each actor's file."""
    if path.suffix.lower() not in SEVERAL_CLIPS:
        raise SpatialkeyError(f"{path}: only {' and '.join(SEVERAL_CLIPS)} can hold several clips")
    characters: dict[str, Character] = {}
    for take, actor in ((each, actor) for each in takes for actor in each.actors):
        ours, first = actor.character, characters.setdefault(actor.name, actor.character)
        if (ours.file, ours.unit_scale, ours.up) != (first.file, first.unit_scale, first.up):
            raise SpatialkeyError(
                f"{path}: {quoted(actor.name)} is another character in take {quoted(take.name)},"
                " so the takes cannot share a file"
            )
    files = _named(list(characters), path, name_all=False)
    for take in takes:
        _check(take, path, files.values(), options)
    return files


def export_together(
    takes: Sequence[Take],
    path: Path,
    fps: float = DEFAULT_FPS,
    progress: Progress = ignore_progress,
    options: ExportOptions = USUAL,
) -> Exported:
    """Each take is a clip of that name, in one file for each actor."""
    files = check_together(takes, path, options)
    if path.suffix.lower() == ".glb" and not all(take.scenery.is_bare for take in takes):
        warn(f"{path}: scenery is left out of a file of several takes; export one alone to have it")

    def told(take: Take) -> Progress:
        return lambda activity, done, total: progress(f"{activity} {take.name}", done, total)

    with ExitStack() as opened:
        clips = {t: opened.enter_context(baked(t, fps, options, told(t))) for t in takes}
        whats = []
        for name, file in files.items():
            own = {take: each[name] for take, each in clips.items() if name in each}
            written = _write(file, name, [*own], [*own.values()], options, progress)
            names = ", ".join(quoted(clip.name) for clip in written)
            whats.append(f"clips {names}; {_frames([*own.values()], written, options)}")
    stems = file_names(take.name for take in takes)
    sounds = map(_write_sound_beside, takes, (named_for(path, stem) for stem in stems))
    return Exported([*files.values(), *filter(None, sounds)], whats[0])


def _write(
    path: Path,
    name: str,
    takes: Sequence[Take],
    clips: Sequence[BakedClip],
    options: ExportOptions,
    progress: Progress,
) -> list[WrittenClip]:
    """One figure's file. A part is left out if it is hidden in all of the takes."""
    character = figures(takes[0].actors, takes[0].scenery)[name]
    if name == SCENERY:
        return write_animation(path, character, clips, replace(options, travel="hips"))
    actors = (actor for take in takes for actor in take.actors if actor.name == name)
    hidden = set.intersection(*(set(actor.hidden_names("part")) for actor in actors))
    return write_animation(path, character, clips, options, hidden=hidden, progress=progress)


def _frames(
    clips: Sequence[BakedClip], written: Sequence[WrittenClip], options: ExportOptions
) -> str:
    text = f"{sum(map(len, clips))} frames at {clips[0].fps:g} fps"
    if options.keys != "all":
        text += f", {sum(clip.keys for clip in written)} of them keys"
    if options.keys == "editable":
        text += " (not for Blender, which drops their tangents; it has its own kind of keys)"
    return text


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
    return _named(names, path, name_all)


def _named(names: Sequence[str], path: Path, name_all: bool) -> dict[str, Path]:
    plain = int(len(names) == 1 or not name_all)
    stems = file_names(name or "scenery" for name in names[plain:])
    files = [*[path] * plain, *(named_for(path, stem) for stem in stems)]
    return dict(zip(names, files, strict=False))


def _write_csv(take: Take, actor: str, path: Path) -> str:
    performance = take.performance(actor)
    assert performance
    if take.loop:
        warn(f"{path}: a CSV holds the cursors as performed, so the loop is not closed in it")
    for layer in performance.heard:
        if not isinstance(layer, CursorLayer | InputLayer):
            warn(f"{path}: a CSV holds only cursors or inputs, so {quoted(layer.name)} is left out")
        elif isinstance(layer, CursorLayer) and layer.anticipation:
            warn(f"{path}: a CSV cannot hold the anticipation of layer {quoted(layer.name)}")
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
