"""The sound that goes with an exported animation, whose own file cannot hold it."""

from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.files import replacing
from spatialkey.formats.sound_file import load_sound, write_wav
from spatialkey.motion.sound import RATE
from spatialkey.motion.take import Take


def write_sound_beside(take: Take, path: Path) -> Path | None:
    """`NAME-sound.wav`, cut so that it starts at the first frame of a `.glb` or a `.bvh`."""
    if take.sound is None or path.suffix.lower() not in (".glb", ".bvh"):
        return None
    file, (start, end) = path.with_name(f"{path.stem}-sound.wav"), take.span
    try:
        if take.sound.unproven is not None:
            raise SpatialkeyError(f"{take.sound.file}: choose it again, in Shot mode")
        if file.resolve() == take.sound.file.resolve():
            raise SpatialkeyError(f"{file} is the take's own sound")
        sound = load_sound(take.sound.file)
        with replacing(file) as scratch:
            write_wav(scratch, sound.excerpt(start - take.sound.start, round((end - start) * RATE)))
    except SpatialkeyError as error:
        warn(f"the sound was not written: {error}")
        return None
    return file
