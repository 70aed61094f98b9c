"""The modes: each one's tool for the chosen actor, and its page of the panel."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spatialkey.studio.files import Files
from spatialkey.studio.modes.edit.page import edit_page
from spatialkey.studio.modes.edit.tool import EditTool, TimelineTool
from spatialkey.studio.modes.layout.page import layout_page
from spatialkey.studio.modes.layout.staging import StagingTool
from spatialkey.studio.modes.layout.tool import LayoutTool
from spatialkey.studio.modes.motion.page import motion_page
from spatialkey.studio.modes.motion.tool import MotionTool
from spatialkey.studio.modes.motion.transitions import TransitionTool
from spatialkey.studio.modes.perform.pad import PadTool
from spatialkey.studio.modes.perform.page import perform_page
from spatialkey.studio.modes.perform.route import RouteTool
from spatialkey.studio.modes.perform.tool import BlendTool
from spatialkey.studio.modes.pose.page import pose_page
from spatialkey.studio.modes.pose.tool import PoseTool
from spatialkey.studio.session import Mode, Session
from spatialkey.studio.viewport.tool import Tool
from spatialkey.studio.widgets.form import Form

PageMaker = Callable[[Form, Session, Files], Any]


class ModeEntry(NamedTuple):
    """`tools` are for an actor with a layout, with clips, and with a scene alone."""

    tip: str
    tools: tuple[type[Tool], type[Tool], type[Tool]]
    page: PageMaker


MODE_TABLE: dict[Mode, ModeEntry] = {
    "perform": ModeEntry(
        "Play the actor, and record", (BlendTool, RouteTool, PadTool), perform_page
    ),
    "pose": ModeEntry("Make and change the poses of targets", (PoseTool,) * 3, pose_page),
    "layout": ModeEntry(
        "Place targets, actors and props", (LayoutTool, StagingTool, StagingTool), layout_page
    ),
    "motion": ModeEntry(
        "Embed and vary clips, or edit transitions",
        (MotionTool, TransitionTool, TransitionTool),
        motion_page,
    ),
    "edit": ModeEntry(
        "Retime, correct and loop the take", (EditTool, TimelineTool, TimelineTool), edit_page
    ),
}


def tool_for(session: Session) -> type[Tool]:
    actor = session.document.actor
    mode = session.mode if session.mode in session.modes else "perform"
    return MODE_TABLE[mode].tools[0 if actor.layout else 1 if actor.repertoire else 2]
