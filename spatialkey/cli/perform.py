"""Perform a cursor path or a saved take, to a file."""

import argparse
from dataclasses import replace
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.cli import options, picture_options, take_options


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser, "a layout or a stage file")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--path", metavar="PATH.csv", help="a cursor path: time,x,y[,z] or time,space,x,y,z"
    )
    source.add_argument("--take", metavar="NAME", help="a take that is saved in the layout")
    source.add_argument("--paths", nargs="+", metavar="PATH.csv", help="several, on all cores")
    source.add_argument(
        "--all-takes", action="store_true", help="on all cores; each name is added to OUT's"
    )
    options.add_output(
        parser,
        "OUT",
        f".glb, .vrma or .bvh; {picture_options.OUTPUTS}; or .csv for the cursor path",
    )
    parser.add_argument("--fps", type=options.number, default=30.0, metavar="N", help="default: 30")
    parser.add_argument(
        "--one-file", action="store_true", help="put several takes in OUT itself, as named clips"
    )
    parser.add_argument(
        "--keys",
        type=str.lower,
        choices=("all", "editable", "blender"),
        default="all",
        help="on each frame of what moves (the default); few, with tangents; or as few as hold"
        " in Blender, which drops tangents",
    )
    parser.add_argument(
        "--tolerance",
        type=options.number,
        metavar="METRES",
        help="how far curves through few keys may stray; default: 0.01",
    )
    parser.add_argument(
        "--travel",
        type=str.lower,
        choices=("hips", "root", "none"),
        default="hips",
        help="in the hips (the default), on a root track, or left out",
    )
    options.add_physics(parser, "the layout or the take")
    take_options.add(parser)
    picture_options.add(parser)
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.cli.progress import progress_bars
    from spatialkey.document.opening import choose_take, open_saved
    from spatialkey.export.animation import export_take, export_together
    from spatialkey.export.options import ExportOptions, output_path

    project = open_saved(arguments.layout, arguments.unit_scale, arguments.up)
    out = output_path(arguments.output)
    pictures = picture_options.chosen(arguments, project)
    chosen = ExportOptions(pictures, keys=arguments.keys, travel=arguments.travel)
    if arguments.tolerance is not None:
        if arguments.keys == "all":
            raise SpatialkeyError("--tolerance needs --keys editable or --keys blender")
        chosen = replace(chosen, tolerance=arguments.tolerance)
    several = arguments.paths or arguments.all_takes
    if arguments.one_file and not several:
        raise SpatialkeyError("--one-file needs --all-takes or --paths")
    sources = [(arguments.path, arguments.take)]
    if arguments.paths:
        sources = [(path, None) for path in arguments.paths]
    elif arguments.all_takes and not (sources := [(None, name) for name in project.take_names]):
        raise SpatialkeyError(f"{arguments.layout}: the layout has no takes")
    takes = [choose_take(project, *each, arguments.physics, arguments.layout) for each in sources]
    takes = [take_options.changed(take, arguments) for take in takes]
    if arguments.paths:
        takes = [replace(t, name=Path(p).stem) for t, p in zip(takes, arguments.paths, strict=True)]
    if several and not arguments.one_file:
        from spatialkey.export.batch import export_takes

        for file, summary in export_takes(takes, out, arguments.fps, chosen):
            print(one_line(f"wrote {file}: {summary}"), flush=True)
        return
    with progress_bars() as progress:
        if several:
            summary = str(export_together(takes, out, arguments.fps, progress, chosen))
        else:
            summary = str(export_take(takes[0], out, arguments.fps, progress, options=chosen))
    print(one_line(f"wrote {arguments.output}: {summary}"))
