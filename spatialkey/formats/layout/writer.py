"""Writing a layout file. Numbers keep every digit, so that a saved take plays exactly as before."""

from pathlib import Path

from spatialkey.base.bundled import name_from
from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import is_under, relative_name
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.typed_json import dump_readably
from spatialkey.control.layout import Arrangement, Layout
from spatialkey.formats import character_file
from spatialkey.formats.layout.cameras import cameras_json
from spatialkey.formats.layout.layers import layers_json
from spatialkey.formats.layout.reader import FORMAT, VERSION
from spatialkey.formats.layout.rig.record import record_json, record_of
from spatialkey.formats.layout.rig.refit import can_change
from spatialkey.formats.layout.shared_poses import with_poses
from spatialkey.formats.layout.space_writer import (
    Json,
    curve_rows,
    json_object,
    spaces_json,
    switched_on,
)
from spatialkey.formats.sound_file import fingerprint
from spatialkey.motion.settings import DIAL_RANGES, PhysicsSettings
from spatialkey.stage.actor import Actor
from spatialkey.stage.performance import Performance
from spatialkey.stage.project import Project
from spatialkey.stage.take import SoundTrack, Take


def is_plain_layout(project: Project) -> bool:
    """Whether a layout file holds all of it: one actor, on the spot, on a bare floor."""
    stages = [(project.actors, project.scenery), *((t.actors, t.scenery) for t in project.takes)]
    return all(
        len(actors) == 1
        and scenery.is_bare
        and actors[0].only_blends
        and actors[0].stands_like(Actor(project.lead.name, actors[0].layout))
        and actors[0].character.file == project.lead.character.file
        for actors, scenery in stages
    ) and all(take.lead.until is None for take in project.takes)


def save_layout(path: Path, project: Project) -> None:
    """Of a project that `is_plain_layout`."""
    actor, folder = project.lead, path.resolve().parent
    with located(path):
        layout = layout_json(project.layout, folder)
        document = json_object(
            project.extra,
            format=FORMAT,
            version=VERSION,
            **{key: layout.pop(key) for key in ("character", "unit_scale", "up")},
            physics=physics_json(actor.physics),
            hide=sorted(actor.hidden) or None,
            **layout,
            cameras=cameras_json(project.cameras),
            takes=[_take(take, folder) for take in project.takes] or None,
        )
    save_json(path, with_poses(document, document.get("takes")))


def save_json(path: Path, document: Json) -> None:
    with located(path):
        if path.suffix.lower() in character_file.SUFFIXES:
            raise SpatialkeyError("a layout is saved as .json, not under a character's suffix")
        text = dump_readably(document) + "\n"
    write_atomically(path, text)


def layout_json(layout: Layout, folder: Path) -> Json:
    """For a file in that folder."""
    character, listed = layout.character, layout.alternatives
    if layout.arrangement_extra:
        listed += (Arrangement(layout.arrangement, {}, None, layout.arrangement_extra),)
    return json_object(
        {},
        character=name_from(folder, character.file, "characters"),
        unit_scale=character.unit_scale,
        up=character.up,
        **switched_on(layout.switches()),
        spaces=spaces_json(layout),
        arrangement=layout.arrangement if layout.arrangement != "original" else None,
        view=None if layout.view is None else layout.view.tolist(),
        arrangements=[_arrangement(other) for other in listed] or None,
        saved_rig=record_json(record_of(character)) if can_change(character) else None,
    )


def physics_json(settings: PhysicsSettings) -> Json:
    dials = {dial: getattr(settings, dial) for dial in DIAL_RANGES}
    return json_object(
        settings.extra,
        mode=settings.mode,
        **dials,
        follow_through=settings.follow_through or None,
        lag=dict(settings.lag) or None,
        parts=list(settings.parts) or None,
        hold_feet=settings.hold_feet or None,
        springs=settings.springs or None,
        chains=list(settings.chains) or None,
        life=list(settings.life) or None,
        seed=settings.seed or None,
    )


def _arrangement(arrangement: Arrangement) -> Json:
    positions = {
        space: {name: place.tolist() for name, place in places.items()}
        for space, places in arrangement.positions.items()
    }
    view = None if arrangement.view is None else arrangement.view.tolist()
    return json_object(arrangement.extra, name=arrangement.name, view=view, positions=positions)


def _take(take: Take, folder: Path) -> Json:
    actor, layout = take.lead.actor, take.lead.actor.require_layout()
    return take_json(
        take,
        folder,
        physics=physics_json(actor.physics),
        **{"cursors": {}, **performance_json(take.lead)},
        **switched_on(layout.switches()),
        spaces=spaces_json(layout),
    )


def take_json(take: Take, folder: Path, **content: object) -> Json:
    sound, trim = take.sound and _sound(take.sound, folder), take.trim and list(take.trim)
    loop = take.loop or None
    return json_object(take.extra, name=take.name, trim=trim, loop=loop, sound=sound, **content)


def performance_json(performance: Performance) -> Json:
    dials = [
        json_object(each.extra, time=each.time, physics=each.physics and physics_json(each.physics))
        for each in performance.dials
    ]
    path = performance.path
    return json_object(
        {},
        events=dials or None,
        cursors={space: curve_rows(curve) for space, curve in path.cursors.items()} or None,
        travel=path.travel and curve_rows(path.travel),
        footing=path.footing and curve_rows(path.footing),
        layers=layers_json(performance.layers) or None,
    )


def _sound(track: SoundTrack, folder: Path) -> Json:
    mark = track.unproven
    if mark is None and not is_under(track.file, folder):
        mark = fingerprint(track.file)
    name = relative_name(track.file, folder)
    return json_object(track.extra, file=name, start=track.start, fingerprint=mark or None)
