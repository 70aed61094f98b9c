"""What devices send, built from their specifications."""

import struct

import numpy as np

from spatialkey.live.mapping.controls import Control
from spatialkey.live.mapping.model import Assignment, Goal, Mappings
from spatialkey.tracking.events import Packet
from tests.tracking.helpers import bundle, message

# Places among the 61 values of Unreal's EARFaceBlendShape.
BLINK_LEFT, JAW_OPEN, SMILE_LEFT, SMILE_RIGHT, YAW, PITCH = 0, 17, 23, 24, 52, 53
# Unity's axes, in which the avatar's left is -X.
SKELETON = {"Hips": (0, 1.0, 0), "Spine": (0, 0.1, 0), "Neck": (0, 0.4, 0), "Head": (0, 0.1, 0)}
for side, x in (("Left", -1), ("Right", 1)):
    SKELETON |= {f"{side}UpperLeg": (0.1 * x, 0, 0), f"{side}LowerLeg": (0, -0.45, 0)}
    SKELETON |= {f"{side}Foot": (0, -0.45, 0), f"{side}UpperArm": (0.2 * x, 0.35, 0)}
    SKELETON |= {f"{side}LowerArm": (0.3 * x, 0, 0), f"{side}Hand": (0.25 * x, 0, 0)}


def live_link(values=None, subject="iPhone", source=0):
    """With no values, the phone sees no face."""
    names = b"".join(struct.pack(">I", len(n)) + n for n in (b"A" * 36, subject.encode()))
    data = b"\x06" + names + struct.pack(">ifii", 1234, 0.5, 60, 1)
    if values is not None:
        data += struct.pack(">B61f", 61, *(values.get(place, 0) for place in range(61)))
    return Packet("udp", data, source)


def vmc_body(hips=(0, 1.0, 0), **turns):
    """Turns are quaternions in Unity's axes."""
    places = SKELETON | {"Hips": hips}
    rows = ((bone, *at, *turns.get(bone, (0, 0, 0, 1))) for bone, at in places.items())
    return bundle(*(message("/VMC/Ext/Bone/Pos", bone, *map(float, rest)) for bone, *rest in rows))


def about(axis, degrees):
    half = np.radians(degrees) / 2
    return (*(np.sin(half) * np.eye(3)["xyz".index(axis)]).tolist(), float(np.cos(half)))


def local(address, *values, source=0):
    return Packet("local", message(f"/spatialkey/{address}", *values).dgram, source)


def mapped(*pairs):
    """Goals, each with the OSC address of its control."""
    return Mappings(tuple(Assignment(Goal(*goal), Control("OSC", name)) for goal, name in pairs))


def morph(rig, name):
    return rig.lead.pose.morphs[rig.lead.actor.character.morph_index(name)]


def turn_of(rig, joint):
    """(3, 3): how the joint has turned on the stage, from where it is with no input."""
    actor = rig.lead.actor
    index, skeleton = actor.character.joint_index(joint), actor.character.skeleton
    now, before = (skeleton.world(p)[index, :3, :3] for p in (rig.lead.pose, actor.layout.pose({})))
    return now @ np.linalg.inv(before)


def target(rig, space, name):
    return rig.project.layout.space(space).target(name).position
