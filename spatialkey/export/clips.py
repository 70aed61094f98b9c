"""Takes as clips, and clips as a file of joints and morphs."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path

from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.character import Character
from spatialkey.character.humanoid.retarget import checked_bones
from spatialkey.character.pose import Pose, stack
from spatialkey.export.options import USUAL, ExportOptions
from spatialkey.export.travel.rig import TravelRig
from spatialkey.formats.bvh.writer import write_bvh
from spatialkey.formats.gltf.animation import WrittenClip
from spatialkey.formats.gltf.vrma.writer import write_vrma
from spatialkey.formats.gltf.writer import write_clips
from spatialkey.formats.keys.baked import BakedClip, Channel, in_blocks
from spatialkey.formats.keys.editable.curves import Fitting
from spatialkey.formats.keys.spool import FRAMES_AT_ONCE
from spatialkey.stage.frame import figures
from spatialkey.stage.frames import frames, frames_in
from spatialkey.stage.take import Take


@contextmanager
def baked(
    take: Take,
    fps: float,
    options: ExportOptions,
    progress: Progress,
    poses: Mapping[str, Pose] | None = None,
) -> Iterator[dict[str, BakedClip]]:
    """A clip for each of its figures. `poses` are its frames, if they are known."""
    with ExitStack() as opened:
        clips = {
            name: opened.enter_context(closing(BakedClip(take.name, c.rest, fps, loop=take.loop)))
            for name, c in figures(take.actors, take.scenery).items()
        }
        if poses:
            for name, clip in clips.items():
                clip.filled(in_blocks(poses[name]))
        else:
            coming = _told(frames(take, fps), frames_in(take.duration, fps), progress)
            while block := list(islice(coming, FRAMES_AT_ONCE)):
                for name, clip in clips.items():
                    clip.add(stack([frame[name] for frame in block]))
        for performance in take.performances if options.keys != "all" else ():
            clip, (start, end) = clips[performance.actor.name], take.span
            # A loop's frames divide it evenly.
            rate = (len(clip) - 1) / (end - start) if take.loop and end > start else fps
            beats = (round((time - start) * rate) for time in performance.beats(start, end))
            clip.beats = [frame for frame in beats if 0 <= frame < len(clip)]
        yield clips


def _told(
    coming: Iterable[dict[str, Pose]], count: int, progress: Progress
) -> Iterator[dict[str, Pose]]:
    for done, frame in enumerate(coming, 1):
        progress("performing", done, max(count, done))
        yield frame


def write_animation(
    path: Path,
    character: Character,
    clips: Sequence[BakedClip],
    options: ExportOptions = USUAL,
    *,
    hidden: Collection[str] = (),
    bones: Mapping[str, int] | None = None,
    progress: Progress = ignore_progress,
) -> list[WrittenClip]:
    """In the format that the suffix names. A BVH takes one clip, which has no name there.

    `bones` are the character's humanoid bones, if they have been corrected.
    """
    suffix, roots = path.suffix.lower(), list[Channel]()
    with ExitStack() as opened:
        if options.travel != "hips" and len(character.skeleton):
            rig = TravelRig(character, kept=options.travel == "root")
            clips = [opened.enter_context(closing(rig.clip(clip))) for clip in clips]
            character, roots = rig.character, rig.root_channels
        if suffix == ".bvh":
            write_bvh(path, character, clips[0], clips[0].fps)
            return []
        if suffix == ".vrma":
            return write_vrma(path, character, bones or checked_bones(character), clips)
        few = Fitting(options.tolerance, options.keys == "blender")
        fitting = None if options.keys == "all" else few
        return write_clips(
            path, character, clips, hidden=hidden, fitting=fitting, always=roots, progress=progress
        )
