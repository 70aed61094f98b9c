"""Exporting a show's takes when it ends, and saying truly what became of each."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.errors import SpatialkeyError, one_line, warn
from spatialkey.base.files.former import keeping_former, unused_beside

if TYPE_CHECKING:
    from spatialkey.base.progress import Progress
    from spatialkey.live.journal import Unexported
    from spatialkey.stage.take import Take

_MISSING = 0.05  # Seconds, by which a whole journal may be shorter than its take.


def point_out_unexported(layout: str, record: Path) -> None:
    from spatialkey.live.journal import unexported

    for journal in unexported(record.parent):
        out = unused_beside(
            journal.with_name(journal.name.split(".recording")[0] + ".glb"), "found"
        )
        with suppress(OSError), journal.open("rb") as file:
            how = "play {} --input" if b"input" in file.readline(99) else "perform {} --path"
            warn(
                f"{journal} was never exported;"
                f" try: spatialkey {how.format(layout)} {journal} -o {out}"
            )


def export(
    written: Sequence[tuple[Path, float]], owed: Sequence["Unexported"], *, apart: bool = False
) -> None:
    """`apart` uses another process, as one that has had a window cannot draw off screen.

    One that fails does not stop the others.
    """
    for path, seconds in written:
        print(one_line(f"wrote {path}: cursor path, {seconds:.2f} s"))
    failures = []
    for take, path, journal in owed:
        try:
            _export(take, path, apart, keep=journal != path)
        except SpatialkeyError as error:
            failures.append(f"{error}; {_rescue(take, path, journal, apart)}")
            continue
        if journal and journal != path:
            journal.unlink(missing_ok=True)
    for failure in failures[:-1]:
        warn(failure)
    if failures:
        raise SpatialkeyError(failures[-1])


def _export(take: "Take", path: Path, apart: bool, *, keep: bool) -> None:
    from spatialkey.cli.progress import progress_bars
    from spatialkey.export.background import ExportJob

    if apart:
        job = ExportJob(take, path, partial(_write, keep))
        while (summary := job.poll()) is None:
            time.sleep(0.05)
    else:
        with progress_bars() as progress:
            summary = _write(keep, take, path, progress)
    print(one_line(f"wrote {path}: {summary}"))


def _write(keep: bool, take: "Take", path: Path, progress: "Progress") -> str:
    from spatialkey.export.animation import export_take

    with keeping_former(keep):
        return str(export_take(take, path, progress=progress))


def _rescue(take: "Take", path: Path, journal: Path | None, apart: bool) -> str:
    """Writes it wherever there is room, and says what there is of it."""
    from spatialkey.live.journal import spare_folder

    folders = [spare_folder()]
    with suppress(OSError):  # It fails if no folder can be written to.
        folders.append(Path(tempfile.gettempdir()))
    for name in dict.fromkeys((path.name, f"{path.stem}.csv")):
        for other in (unused_beside(folder / name, "rescued") for folder in folders):
            with suppress(SpatialkeyError):
                _export(take, other, apart, keep=False)
                return f"the whole take is in {other} instead"
    if not (journal and (seconds := _last_time(journal))):
        return "none of the take could be saved"
    if seconds > take.length - _MISSING:
        return f"the cursor path is safe in {journal}"
    return f"only the first {seconds:.1f} s of {take.length:.1f} s are in {journal}"


def _last_time(journal: Path) -> float:
    with suppress(OSError, ValueError, IndexError):
        return float(journal.read_bytes().rsplit(b"\n", 2)[-2].partition(b",")[0])
    return 0.0
