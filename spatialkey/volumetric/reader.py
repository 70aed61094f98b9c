"""Reading volumes back, from a packed file or a folder of slices."""

import io
import math
import os
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from spatialkey.base.arrays import Ints
from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import is_under, read_bytes, require_ordinary
from spatialkey.base.limits import at_most
from spatialkey.volumetric import manifest, packed
from spatialkey.volumetric.colour import recode
from spatialkey.volumetric.display import Quilt
from spatialkey.volumetric.folder import current, slice_name, volume_name
from spatialkey.volumetric.volume import Volume

_LARGEST_SLICE, _MOST_LIT = 256 << 20, 1 << 24
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, SyntaxError)


def is_export(path: Path) -> bool:
    return path.suffix.lower() == packed.SUFFIX or os.path.isfile(  # noqa: PTH113
        current(path, manifest.NAME)
    )


class Reader:
    """Reads one volume at a time, in any order."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with located(path), ExitStack() as stack:
            self._archive = None
            if not os.path.isdir(path):  # noqa: PTH112 (never raises)
                require_ordinary(path)
                with _reading("it is not a packed file of volumes, or it is cut short"):
                    self._archive = stack.enter_context(zipfile.ZipFile(path))
            with located(manifest.NAME):
                data = self._read(manifest.NAME, manifest.LARGEST)
                self.display, self.fit, self.count = manifest.read_manifest(data)
            if isinstance(self.display, Quilt) and not self._archive:
                raise SpatialkeyError("it holds quilts, which cannot be read back as volumes")
            self.close = stack.pop_all().close

    def volume(self, number: int) -> Volume:
        with located(self.path):
            if not self._archive:
                return self._from_slices(number)
            with located(name := packed.record_name(number)):
                cells = min(math.prod(self.display.shape), _MOST_LIT)
                record = self._read(name, max(cells * packed.cell_bytes(self.display), 1 << 20))
                return packed.unpack(record, self.display, self.fit)

    def _from_slices(self, number: int) -> Volume:
        slices, rows, columns = self.display.shape
        cells, colours, total = [], [], 0
        for index in range(slices):
            name = f"{volume_name(number)}/{slice_name(index)}"
            with located(name), _reading("it is not a PNG picture, or it is damaged"):
                data = io.BytesIO(self._read(name, _LARGEST_SLICE))
                with warnings.catch_warnings(action="ignore"):  # Its size is checked next.
                    image = Image.open(data, formats=["PNG"])
                if image.size != (columns, rows):
                    raise SpatialkeyError(f"it is not {columns} x {rows}, as the manifest says")
                if image.mode == "P" and not any((palette := image.getpalette() or [])[:3]):
                    indices = np.asarray(image).ravel()
                    lit = _lit(indices, total)
                    table = np.array(palette, np.uint8).reshape(-1, 3)
                    colours.append(table.take(indices[lit], axis=0, mode="clip"))
                else:
                    rgb = np.asarray(image.convert("RGB")).reshape(-1, 3)
                    lit = _lit(rgb[:, 0] | rgb[:, 1] | rgb[:, 2], total)
                    colours.append(rgb[lit])
            total += len(lit)
            cells.append((lit + index * rows * columns).astype(np.uint32))
        codes = recode(np.concatenate(colours), self.display.colour_bits)
        return Volume(self.display, self.fit, np.concatenate(cells)[codes > 0], codes[codes > 0])

    def _read(self, name: str, limit: int) -> bytes:
        if not self._archive:
            require_ordinary(file := current(self.path, name))
            if not is_under(file, self.path):
                raise SpatialkeyError("it is a link to a file outside the folder")
            return read_bytes(file, limit)
        try:
            entry = self._archive.getinfo(name)
        except KeyError:
            raise SpatialkeyError("it is missing") from None
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the others whole, whatever size they claim.
            raise SpatialkeyError("it is packed by a method other than deflate")
        if entry.file_size > limit:
            raise SpatialkeyError(f"it is larger than the limit of {limit >> 20} MB")
        with _reading("it is damaged"), self._archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)


def _lit(pixels: Ints, earlier: int) -> Ints:
    at_most(earlier + int(np.count_nonzero(bright := pixels > 0)), _MOST_LIT, "lit pixels")
    return np.flatnonzero(bright)


@contextmanager
def _reading(damaged: str) -> Iterator[None]:
    try:
        yield
    except SpatialkeyError:
        raise
    except OSError as error:
        raise SpatialkeyError((error.strerror or damaged).lower()) from None
    except (*_DAMAGE, Image.DecompressionBombError):
        raise SpatialkeyError(damaged) from None
