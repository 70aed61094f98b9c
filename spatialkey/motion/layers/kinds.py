"""Every kind of layer. Each has a `span`, and can be `warped` and `split`."""

from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.direct import DirectLayer
from spatialkey.motion.layers.flight import FlightLayer
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.travel import TravelLayer

Layer = (CursorLayer | DirectLayer | InputLayer | TravelLayer) | (
    CorrectionLayer | PinLayer | FlightLayer | DetourLayer | CarryLayer
)
