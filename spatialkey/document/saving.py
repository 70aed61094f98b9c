"""Writing a project in the simplest format that holds all of it."""

from pathlib import Path

from spatialkey.formats.kinds import FileKind
from spatialkey.formats.layout.writer import is_plain_layout, save_layout
from spatialkey.formats.stage.writer import save_stage
from spatialkey.formats.transition_file import save_repertoire
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.project import Project


def kind_for(project: Project) -> FileKind:
    actor = project.lead
    if is_plain_layout(project):
        return "layout"
    alone = len(project.actors) == 1 and project.scenery.is_bare and not project.takes
    extras = actor.hidden or project.extra or project.cameras
    plain = actor.physics == PhysicsSettings() and not extras
    if actor.repertoire and alone and plain and not (actor.place.any() or actor.heading):
        return "transitions"
    return "stage"


def save_project(path: Path, project: Project, kind: FileKind | None = None) -> None:
    kind = kind or kind_for(project)
    if kind == "layout":
        save_layout(path, project)
    elif kind == "transitions" and (repertoire := project.lead.repertoire):
        save_repertoire(path, repertoire)
    else:
        save_stage(path, project)
