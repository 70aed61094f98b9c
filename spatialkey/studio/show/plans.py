"""The open show as a show file has it, and back."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files.former import keeping_former
from spatialkey.document.document import Document
from spatialkey.live.setup import admitted
from spatialkey.live.show_file import ShowPlan, load_show, save_show
from spatialkey.studio.audience.settings import AudienceSettings
from spatialkey.studio.show.show import Show


def plan_of(show: Show) -> ShowPlan:
    """Without its layouts. With a calibration, devices that merely turned up keep their spaces."""
    trackers = show.inputs.trackers
    keeps = any(each.calibration for each in trackers) and not show.chosen()
    return ShowPlan(
        (),
        trackers,
        show.hands | (show.last_bound if keeps else {}),
        show.button,
        show.playbook.mappings,
        show.playbook.cues,
        show.streams,
        show.camera,
        show.audience.settings.to_json(),
    )


def take_up(show: Show, plan: ShowPlan) -> None:
    """Nothing is connected, and nothing is sent."""
    show.audience.settings = AudienceSettings.from_json(dict(plan.audience))
    show.inputs.take(list(plan.trackers))
    show.hands, show.button, show.last_bound = dict(plan.hands), plan.button, {}
    show.playbook.mappings, show.playbook.cues = plan.mappings, tuple(plan.cues)
    show.streams, show.camera, show.streaming = plan.streams, plan.camera, False


def opening(show: Show, path: Path) -> Callable[[], Document]:
    """Reads all of it. What is returned puts it in the open one's place, and gives its first."""
    plan, documents = load_show(path), list[Document]()
    with located(f"{path}: audience"):
        AudienceSettings.from_json(dict(plan.audience))
    for file in plan.layouts:
        document = Document.open(file)
        with located(file):
            documents.append(admitted(document, documents))

    def replace_show() -> Document:
        show.disconnect()
        show.documents[:], show.document = documents, documents[0]
        take_up(show, plan)
        show.file, show.unconfirmed, show.dome.address = path.absolute(), bool(plan.requests), None
        show.performing = bool(plan.cues or plan.mappings)
        return documents[0]

    return replace_show


def save(show: Show, path: Path) -> None:
    """Saved over a show, it keeps the keys of that one that this version does not know."""
    files = list(map(file_of, show.documents))
    for document, file in zip(show.documents, files, strict=True):
        if file is None:
            raise SpatialkeyError(f"save {quoted(document.title)} first, so the show can name it")
        if file.resolve() == path.resolve():
            raise SpatialkeyError(f"{path}: this is one of the show's layouts; choose another name")
    try:
        extra = load_show(path).extra if path.absolute() == show.file else {}
    except SpatialkeyError:
        extra = {}
    with keeping_former(False) if path.absolute() == show.file else nullcontext():
        save_show(path, replace(plan_of(show), layouts=list(filter(None, files)), extra=extra))
    show.file = path.absolute()


def file_of(document: Document) -> Path | None:
    """What opens it again."""
    if document.path:
        return document.path
    if document.kind == "character":
        return document.character.file
    return bundled("scenes" if document.kind == "scene" else "layouts").get(document.title)
