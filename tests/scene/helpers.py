"""Small scenes for tests, whose numbers no search changes."""

from pathlib import Path

import numpy as np

from spatialkey.base.step import STEP
from spatialkey.formats.scene.inputs import parse_inputs
from spatialkey.formats.scene.reader import parse_scene
from spatialkey.tuning.trace import lead, moments, scripted_take

LAMP = """\
[characters.lamp]
model = "lamp"
{more}
[characters.lamp.links]
base = {{ mass = 0.7, shape = [[-0.12, 0.02, 0.02], [0.12, 0.02, 0.02]] }}
lower_arm = {{ mass = 0.3, shape = [[0, 0.07, 0.02], [-0.14, 0.27, 0.025]], stiffness = 20 }}
upper_arm = {{ mass = 0.3, shape = [[-0.14, 0.27, 0.02], [0.03, 0.49, 0.02]], stiffness = 20 }}
head = {{ mass = 0.5, shape = [[0.11, 0.48, 0.085]], stiffness = 4 }}
"""
AXES = """
[[bind]]
input = "mouse"
axis = "x"
low = { lower_arm = 60 }
high = { lower_arm = -60 }
[[bind]]
input = "mouse"
axis = "y"
low = { upper_arm = -60 }
high = { upper_arm = 60 }
"""


def key(name, do, more=""):
    return f'\n[[bind]]\ninput = "{name}"\ndo = {do}\n{more}\n'


def lamp_text(body="", top="", role=""):
    return f"{top}\n{LAMP.format(more=role)}{body}"


def scene_of(text, path="test.toml"):
    return parse_scene(text, Path(path))


def lamp(body="", top="", role=""):
    return scene_of(lamp_text(body, top, role))


def inputs(*rows):
    return parse_inputs("\n".join(["time,input,x,y,z", *rows]))[0]


def flailing(seconds, seed=0):
    places = np.random.default_rng(seed).uniform(-1, 1, (round(seconds / 0.15), 2))
    return inputs(*(f"{0.15 * n},glide,{x},{y}" for n, (x, y) in enumerate(places)))


def watch(scene, sent, seconds, measure):
    """A row of what `measure` says of the stage, for each step."""
    take = scripted_take(scene, sent, round(seconds / STEP))
    return np.array([measure(stage) for stage in moments(take)])


def targets(stage):
    """Degrees, for the lamp's three joints."""
    return np.degrees(lead(stage).now.interpreter.targets.now()[1:])


def centre_of_mass(stage):
    """By PyBullet's own account of each link."""
    call, body = lead(stage).around.world.call, lead(stage).body.id
    links = range(call("getNumJoints", body))
    places = [call("getBasePositionAndOrientation", body)[0]]
    places += [call("getLinkState", body, link, 0, 1)[0] for link in links]
    masses = [call("getDynamicsInfo", body, link)[0] for link in (-1, *links)]
    return np.average(places, axis=0, weights=masses)
