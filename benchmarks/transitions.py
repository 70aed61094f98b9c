"""Transitions: foot slide, the largest jump at a join or an interruption, and floor paths."""

import time
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.pose import stack
from spatialkey.document.clips import gather
from spatialkey.document.opening import open_project
from spatialkey.motion.graph.graph import Graph
from spatialkey.motion.graph.pilot import Route
from spatialkey.motion.graph.sequencer import Sequencer
from spatialkey.motion.inputs import PACE, Input
from spatialkey.motion.transitions.blend_space import BlendSpace
from spatialkey.motion.transitions.gaits import ANY
from spatialkey.motion.transitions.player import Player
from spatialkey.motion.transitions.reel import BLEND, FPS, Places, feet_of, on_floor
from spatialkey.motion.transitions.repertoire import Repertoire
from spatialkey.stage.actor import Actor
from spatialkey.stage.frames import performed
from spatialkey.stage.scripts import cued
from spatialkey.stage.take import Take

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
_RATE = 120
_TURN = np.linspace(0, 2 * np.pi, 60)
_PATHS = {
    "square, 3 m sides": np.array([[0, 3], [3, 3], [3, 0], [0, 0]], dtype=float),
    "circle, 2 m radius": 2 * np.column_stack([1 - np.cos(_TURN), np.sin(_TURN)]),
    "figure of eight, 8 m long": np.column_stack([2 * np.sin(2 * _TURN), 4 * np.sin(_TURN)]),
}


def _slide(repertoire: Repertoire, lock: bool) -> Floats:
    """How far the ball of a foot goes in a blend, over the frames when both clips have it down."""
    slides, balls = [], feet_of(repertoire.character)[1]
    for source, destination in permutations(repertoire.reels, 2):
        for begin in np.linspace(0, source.last - 2 * BLEND, 8).astype(int).tolist():
            player = Player(repertoire, start=(source.name, begin))
            player.enter(replace(repertoire.transition(destination.name), lock_feet=lock))
            entry = int(player.now.frame)
            poses = [player.pose, *(player.step(1 / FPS, looping=False) for _ in range(BLEND))]
            feet = np.array([repertoire.character.joint_positions(p)[balls] for p in poses])
            down = source.contacts[begin:][: BLEND + 1] * destination.contacts[entry:][: BLEND + 1]
            steps = np.diff(on_floor(feet), axis=0) * down[1:] * down[:-1]
            slides += np.abs(steps.sum(axis=0))[down.sum(axis=0) > 3].tolist()
    return np.array(slides)


def _jolt(repertoire: Repertoire, start: tuple[str, int], cues: dict[int, str]) -> float:
    """The most that any joint's movement changes from one step to the next."""
    player, places = Player(repertoire, start=start), []
    for step in range(_RATE):
        if step in cues:
            player.trigger(cues[step])
        places.append(repertoire.character.joint_positions(player.step(1 / _RATE, looping=False)))
    return float(lengths(np.diff(places, 2, axis=0)).max())


def _jumps(repertoire: Repertoire) -> list[tuple[str, str]]:
    random, names, rows = np.random.default_rng(0), repertoire.names, []
    for label, steps in (("no join", []), ("a join", [10]), ("two interruptions", [10, 25, 40])):
        jolts = []
        for reel in repertoire.reels * 8:
            start = reel.name, int(random.integers(reel.last - FPS))
            jolts.append(_jolt(repertoire, start, {s: str(random.choice(names)) for s in steps}))
        figure = f"median {np.median(jolts) * 100:.1f} cm, most {max(jolts) * 100:.1f} cm"
        rows.append((f"largest jump in a second, {label}", figure))
    return rows


def _followed(repertoire: Repertoire, points: Floats) -> str:
    take = Take("walk", (cued(Actor("walker", repertoire=repertoire), (), points, ANY),))
    hips = repertoire.character.joint_positions(performed(take, FPS)["walker"])[:, 0]
    route = Route(np.append(0, points[:, 1] + 1j * points[:, 0]), 1.0)
    line = route.at(np.linspace(0, route.length, 4000))
    errors = np.abs(on_floor(hips)[:, None] - line).min(axis=1) * 100
    return f"mean {errors.mean():.0f} cm, most {errors.max():.0f} cm, {len(hips) / FPS:.0f} s"


def _arc(places: Places) -> tuple[float, float]:
    """Metres and degrees a second of the steady arc that fits best, whatever the hips' sway."""
    times = np.arange(len(places)) / FPS

    def fit(turn: float) -> tuple[float, float]:
        arc = times * np.sinc(turn * times / 360) * np.exp(1j * np.radians(turn) * times / 2)
        (_, velocity), misses, *_ = np.linalg.lstsq(np.c_[np.ones(len(arc)), arc], places)
        return float(misses[0]), abs(velocity)

    turn = min(np.arange(-90, 90, 0.05).tolist(), key=fit)
    return fit(turn)[1], turn


def _paced(repertoire: Repertoire) -> str:
    """The hips' speed and turn over seven seconds, against twelve that were asked for."""
    misses, pace, character = [], repertoire.blends[0].pace, repertoire.character
    for share, turn in product((0.7, 1.0, 1.3), (-45, -15, 0, 30)):
        sequencer = Sequencer(repertoire, 0j, 0.0)
        sequencer.advance([Input(PACE, (share * pace, turn))])
        poses = stack([sequencer.advance(()) for _ in range(9 * FPS)][2 * FPS :])
        hips = character.joint_positions(poses)[:, anatomy_of(character).pelvis]
        speed, turning = _arc(on_floor(hips))
        misses.append((100 * (speed / (share * pace) - 1), turning - turn))
    (speed, turn), (worst, widest) = np.abs(misses).mean(axis=0), np.abs(misses).max(axis=0)
    return (
        f"speed {speed:.1f}%, most {worst:.1f}%;"
        f" turn {turn:.2f}, most {widest:.2f} degrees a second"
    )


def _blend_spaces() -> list[tuple[str, str]]:
    moves = open_project("moves").lead.repertoire
    assert moves
    rows = [("blend space, bundled", _paced(moves))]
    if (knight := CORPUS / "knight.glb").exists():
        walks = gather([str(CORPUS / "zombie-walk.bvh"), "dancer-walk"], str(knight))
        rows.append(
            (
                "blend space, a capture and a walk on the knight",
                _paced(replace(walks, blends=(BlendSpace("go", walks.reels),))),
            )
        )
    return rows


def run() -> list[tuple[str, str]]:
    if not (files := sorted(map(str, CORPUS.glob("*.bvh")))):
        return [*_blend_spaces(), ("transitions", "the corpus is not beside the project")]
    repertoire, rows = gather(files, "dancer"), _blend_spaces()
    for label, lock in (("locked", True), ("not locked", False)):
        slides = _slide(repertoire, lock) * 100
        figure = f"mean {slides.mean():.1f} cm, most {slides.max():.1f} cm, of {len(slides)}"
        rows.append((f"foot slide in a blend, {label}", figure))
    rows += _jumps(repertoire)
    rows += [(f"floor path, {name}", _followed(repertoire, at)) for name, at in _PATHS.items()]
    for copies in (1, 9, 36):
        reels = [replace(reel) for reel in repertoire.reels * copies]
        start = time.perf_counter()
        seconds = len(Graph(reels).after) / FPS
        rows.append((f"motion graph of {seconds:.0f} s", f"{time.perf_counter() - start:.2f} s"))
    return rows
