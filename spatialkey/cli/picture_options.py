"""The flags for a take that is exported as pictures."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spatialkey.export.pictures.options import PictureOptions
    from spatialkey.stage.project import Project

OUTPUTS = ".mp4 or .gif"  # As the help for -o lists them.


def add(parser: argparse.ArgumentParser) -> None:
    pass


def chosen(arguments: argparse.Namespace, project: "Project") -> "PictureOptions":
    from spatialkey.export.pictures.options import PictureOptions

    return PictureOptions()
