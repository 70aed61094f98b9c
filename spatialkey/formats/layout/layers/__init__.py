"""The layers of a take, as layout and stage files hold them."""

from spatialkey.formats.layout.layers.reader import read_layers as read_layers
from spatialkey.formats.layout.layers.writer import layers_json as layers_json
