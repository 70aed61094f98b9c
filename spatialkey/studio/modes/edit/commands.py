"""The commands that edit a take's layers."""

from collections.abc import Iterator

from spatialkey.studio.files import Files
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.command import MenuCommand as Do


def layer_commands(session: Session, files: Files) -> Iterator[Do | None]:
    takes = session.takes
    yield Do("Delete layer", "", takes.delete_layer, lambda: takes.layer_key)
