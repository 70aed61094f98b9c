"""Encoding pictures as MP4, WebM or GIF with ffmpeg, in flat memory."""

import errno
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.writing import replacing
from spatialkey.formats.sound_file import write_wav

_MP4 = (
    "-vf scale=out_color_matrix=bt709 -c:v libx264 -crf 18 -preset veryfast"
    " -pix_fmt yuv420p -colorspace bt709 -movflags +faststart"
)
_WEBM = (
    "-vf scale=out_color_matrix=bt709 -c:v libvpx-vp9 -crf 20 -b:v 0 -cpu-used 4 -row-mt 1"
    " -colorspace bt709 -pix_fmt"
)
# The renderer dithers each frame afresh. Calmed, a GIF stores only the pixels that move.
_LOSSLESS = "-vf format=yuv444p,hqdn3d=0:0:6:9 -c:v ffv1"
_PALETTE = "-vf palettegen=max_colors=192 -update 1"
_GIF = "-lavfi paletteuse=dither=bayer:bayer_scale=5:diff_mode=rectangle"


def encode(
    path: Path,
    pictures: Iterable[NDArray[np.uint8]],
    size: tuple[int, int],
    fps: float,
    sound: NDArray[np.int16] | None = None,
    *,
    alpha: bool = False,
) -> None:
    """Write (height, width, 3) pictures in the video format that the suffix names.

    An MP4 or a WebM can have (n, 2) samples of `sound`, which start with the first picture.
    A WebM's pictures can have `alpha`, as a fourth channel.
    """
    form, webm = "rgba" if alpha else "rgb24", path.suffix.lower() == ".webm"
    raw = f"-f rawvideo -pix_fmt {form} -s {size[0]}x{size[1]} -r {fps} -i -".split()
    with replacing(path) as scratch, located(path), tempfile.TemporaryDirectory() as folder:
        movie, palette = (f"file:{Path(folder, name)}" for name in ("all.nut", "palette.png"))
        if path.suffix.lower() == ".gif":
            _ffmpeg([*raw, *_LOSSLESS.split(), movie], pictures)
            _ffmpeg(["-i", movie, *_PALETTE.split(), palette])
            _ffmpeg(["-i", movie, "-i", palette, *_GIF.split(), f"file:{scratch}"])
            return
        if sound is not None:
            write_wav(track := Path(folder, "sound.wav"), sound)
            raw += ["-i", f"file:{track}", "-c:a", "libopus" if webm else "aac", "-b:a", "192k"]
        codec = f"{_WEBM} {'yuva420p' if alpha else 'yuv420p'}" if webm else _MP4
        _ffmpeg([*raw, *codec.split(), f"file:{scratch}"], pictures)


def _ffmpeg(arguments: list[str], pictures: Iterable[NDArray[np.uint8]] = ()) -> None:
    try:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *arguments]
    except RuntimeError:
        raise SpatialkeyError("video needs ffmpeg, which is not installed") from None
    with tempfile.TemporaryFile() as log:
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, bufsize=0)
        assert encoder.stdin is not None
        try:
            for picture in pictures:
                encoder.stdin.write(picture.tobytes())
        except OSError as error:  # If it has stopped, its log says why.
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # The second is Windows's.
                raise
        finally:
            encoder.stdin.close()
            encoder.wait()
        log.seek(0)
        complaint = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    if complaint or encoder.returncode:
        raise SpatialkeyError(f"cannot write: {complaint or 'ffmpeg stopped'}")
