from dataclasses import replace

import numpy as np

from spatialkey.document.saving import save_project
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.stage.take import Take


def take_to(project, x, name=None):
    """A tenth of a second, which ends at this x."""
    curve = Curve(np.array([0, 0.1]), np.array([[0, 1, 0], [x, 1, 0]], float))
    path = CursorPath({project.layout.spaces[0].name: curve})
    return Take.solo(name or project.next_take_name(), project.lead, path)


def ends(project):
    return {
        take.name: float(*(at[0] for at in take.lead.path.at(1).values())) for take in project.takes
    }


def layout_with_takes(file, *xs):
    project = load_project("dancer")
    takes = (take_to(project, x, f"take {n}") for n, x in enumerate(xs, 1))
    save_project(file, replace(project, takes=tuple(takes)))
    return file
