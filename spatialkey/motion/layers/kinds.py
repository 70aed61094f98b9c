"""Every kind of layer. Each has a `span`, and can be `warped` and `split`."""

from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.inputs import InputLayer

Layer = CursorLayer | InputLayer
