"""The mouse beside tracked hands: it performs whichever space has none."""

from spatialkey.studio.perform_tool import PerformTool


class LiveTool(PerformTool):
    hint = "Drag a space that has no hand.   C: clutch.   T: drop a target.   B: grab.   P: panic."
