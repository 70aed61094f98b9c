"""Reading the model that VMC's receivers show."""

from dataclasses import replace

from spatialkey.character.humanoid.retarget import checked_bones
from spatialkey.document.characters import open_character
from spatialkey.tracking.streams.avatar import avatar_of
from spatialkey.tracking.streams.settings import Streams


def with_avatar(streams: Streams) -> Streams:
    """With its `avatar_file` read, if that is still to do."""
    if streams.avatar_file is None or streams.avatar:
        return streams
    character = open_character(streams.avatar_file)
    checked_bones(character)
    avatar = avatar_of(character, normalised=streams.normalised, at_rest=True)
    return replace(streams, avatar_file=character.file, avatar=avatar)
