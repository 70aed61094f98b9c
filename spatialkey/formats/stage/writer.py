"""Writing a stage file. What actors and takes have in common is written once, and numbered."""

from pathlib import Path
from typing import Any

from spatialkey.base.bundled import name_from
from spatialkey.base.errors import located
from spatialkey.behaviour.scene import Scene
from spatialkey.formats.layout.cameras import cameras_json
from spatialkey.formats.layout.shared_poses import with_poses
from spatialkey.formats.layout.space_writer import Json, json_object
from spatialkey.formats.layout.writer import (
    layout_json,
    performance_json,
    physics_json,
    save_json,
    take_json,
)
from spatialkey.formats.scenery import scenery_json
from spatialkey.formats.stage.reader import FORMAT, SCENE_KINDS, VERSION
from spatialkey.formats.transition_file import repertoire_json
from spatialkey.stage.actor import Actor
from spatialkey.stage.project import Project
from spatialkey.stage.take import Take


def save_stage(path: Path, project: Project) -> None:
    folder = path.resolve().parent
    layouts, repertoires, scenes = (dict[Any, int]() for _ in range(3))

    def number(thing: object, among: dict[Any, int]) -> int | None:
        return None if thing is None else among.setdefault(thing, len(among))

    def actor_json(actor: Actor, **more: object) -> Json:
        return json_object(
            actor.extra,
            name=actor.name,
            layout=number(actor.layout, layouts),
            transitions=number(actor.repertoire, repertoires),
            scene=number(actor.scene, scenes),
            character=actor.behaviour.role.name if actor.behaviour else None,
            at=actor.place.tolist(),
            heading=actor.heading or None,
            physics=physics_json(actor.physics),
            hide=sorted(actor.hidden) or None,
            **more,
        )

    def take(each: Take) -> Json:
        actors = [
            actor_json(p.actor, **performance_json(p), until=p.until) for p in each.performances
        ]
        scenery = None if each.scenery is project.scenery else scenery_json(each.scenery)
        return take_json(each, folder, actors=actors, scenery=scenery)

    with located(path):
        actors, current = list(map(actor_json, project.actors)), len(layouts)
        takes = list(map(take, project.takes))
        document = json_object(
            project.extra,
            format=FORMAT,
            version=VERSION,
            actors=actors,
            scenery=scenery_json(project.scenery),
            cameras=cameras_json(project.cameras),
            takes=takes or None,
            layouts=[layout_json(each, folder) for each in layouts] or None,
            transitions=[repertoire_json(each, folder) for each in repertoires] or None,
            scenes=[_scene(each, folder) for each in scenes] or None,
        )
    save_json(path, with_poses(document, [*takes, *document.get("layouts", ())[current:]]))


def _scene(scene: Scene, folder: Path) -> Json:
    """Its text is kept, so that its takes play alike whatever becomes of its file."""
    name = name_from(folder, scene.files[0].absolute(), *SCENE_KINDS)
    return {"file": name, "texts": list(scene.texts)}
