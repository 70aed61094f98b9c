"""Move a mouth to recorded speech, as a cursor path or a take."""

import argparse
from dataclasses import replace
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, located, one_line, quoted, warn
from spatialkey.cli import options


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser, "a layout, a stage file or a character")
    parser.add_argument("sound", metavar="SOUND", help="a WAV, FLAC, MP3 or Ogg file")
    parser.add_argument("--text", metavar="FILE", help="what is said: plain text, or subtitles")
    parser.add_argument("--actor", metavar="NAME", help="who speaks (default: the first who can)")
    options.add_output(
        parser, "OUT", ".csv for the speech space's path; .json for the layout with one more take"
    )
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.base.files.writing import require_writable
    from spatialkey.base.names import unused_name
    from spatialkey.cli.progress import progress_bars
    from spatialkey.document.edits.lip_sync import SPACE, LipSync, listen, speaks, with_words
    from spatialkey.document.opening import open_project
    from spatialkey.document.origin import Origin
    from spatialkey.formats.path_file import write_path
    from spatialkey.formats.transcript import read_transcript
    from spatialkey.motion.path import CursorPath
    from spatialkey.stage.take import SoundTrack

    out, file = Path(arguments.output), Path(arguments.sound)
    if out.suffix.lower() not in (".csv", ".json"):
        raise SpatialkeyError(f"{out}: the output is a .csv cursor path or a .json layout")
    require_writable(out)
    origin = Origin(Path(arguments.layout))
    project = origin.read(open_project(arguments.layout, arguments.unit_scale, arguments.up))
    with located(arguments.layout):
        actor = next(filter(speaks, project.actors), project.lead)
        lip_sync = LipSync(project.actor(arguments.actor) if arguments.actor else actor)
    text = read_transcript(Path(arguments.text)) if arguments.text else ""
    with progress_bars() as progress:
        speech = listen(file, text, progress)
    for doubt in speech.doubts:
        warn(f"{file}: {doubt}")
    if out.suffix.lower() == ".csv":
        write_path(out, CursorPath({SPACE: lip_sync.layer(speech).curve}))
        print(one_line(f"wrote {out}: {speech.duration:.2f} s"))
        return
    take = project.blank_take(unused_name(file.stem.strip() or "take", project.take_names))
    take = with_words(replace(take, sound=SoundTrack(file.parent.resolve() / file.name)), text)
    origin.save(out, project.with_take(lip_sync.over(take, speech)))
    print(one_line(f"wrote {out}: take {quoted(take.name)}, {speech.duration:.2f} s"))
