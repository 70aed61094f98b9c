"""From a bare character to an exported take, through the real window."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

import spatialkey as sk
from tests.conftest import corpus_file
from tests.studio.test_walkthrough import picture

POSES = ["stand", "wave", "wave mirrored", "squat", "lean"]


def keep(window, name, pixel):
    window.click(pixel)
    window.key("a")
    window.xdo("type", name)
    window.key("Return")
    assert window.ask("deck.state, studio.help.visible") == ["live", False]
    assert window.ask("document.state.selection") == [name]


def place_of(window, joint):
    index = window.ask(f"document.character.joint_index({joint!r})")
    return np.array(window.ask(f"document.character.joint_positions(session.pose)[{index}]"))


@pytest.mark.parametrize(
    "character", ["dancer" if os.environ.get("SPATIALKEY_PICTURES") else "corpus"]
)
@pytest.mark.thorough
def test_pose_five_targets_arrange_undo_record_and_export(studio, tmp_path, character):
    if character == "corpus":
        file, (hand, hips, head, foot) = (
            corpus_file("jumping.bvh"),
            ("LeftHand", "Hips", "Head", "LeftFoot"),
        )
    else:
        file = Path(sk.__file__).parent.parent / "characters" / "dancer.glb"
        hand, hips, head, foot = "left_hand", "hips", "head", "left_foot"
    with studio(file) as window:
        picture(window, "opened")
        window.press("Pose")
        window.press("Layout")
        window.key("ctrl+a")
        window.key("Delete")
        assert window.ask("document.space.names") == []

        window.key("2")
        keep(window, "stand", window.at(0.3, 0.55))
        start, goal = window.joint(hand), window.joint(head) + np.array([80, -35])
        window.drag(start, goal)
        assert np.linalg.norm(window.joint(hand) - goal) < 40
        keep(window, "wave", window.at(0.72, 0.2))
        window.press("Mirror pose")
        keep(window, "wave mirrored", window.at(0.25, 0.2))

        window.click(window.target("stand"))
        planted, height = place_of(window, foot), place_of(window, hips)[1]
        window.drag(window.joint(hips), window.joint(hips) + np.array([0, 55]))
        assert place_of(window, hips)[1] < height - 0.15
        assert place_of(window, foot) == pytest.approx(planted, abs=1e-3)
        keep(window, "squat", window.at(0.7, 0.8))
        window.move(window.target("wave"))
        window.until("session.hovered == ('body', 'wave')")
        picture(window, "posing")

        window.click(window.target("stand"))
        chest = (window.joint(hips) * 2 + window.joint(head)) / 3
        upright = place_of(window, head)
        with window.holding("ctrl"):
            window.drag(chest - np.array([0, 8]), chest + np.array([14, -8]))
        assert place_of(window, head)[0] > upright[0] + 0.03
        keep(window, "lean", window.at(0.75, 0.5))
        assert window.ask("document.space.names") == POSES

        window.key("3")
        window.click(window.target("wave"))
        with window.holding("shift"):
            window.click(window.target("wave"), button=4, repeat=12)
        window.drag(window.at(0.15, 0.08), window.at(0.36, 0.7))
        assert window.ask("document.state.selection") == ["stand", "wave mirrored"]
        window.type_into(window.place_of("Group"), "left")
        for kind in ("turn", "scale"):
            handle = (
                window.at(0, 0) + dict(window.ask("studio.viewport.mouse.tool.handles()"))[kind]
            )
            window.drag(handle, handle + np.array([25, -20]))
            assert window.ask("document.history.undo_label") == kind
        tangled = window.ask("document.space.positions")
        window.press("Arrange")
        window.until("document.layout.alternatives")
        total = window.ask("sum(len(space.names) for space in document.layout.spaces)")
        told = f"{total - 1} of {total} targets before, and reaches {total} now."
        assert window.ask("message").endswith(told)
        picture(window, "arranged")
        window.key("ctrl+z")
        assert window.ask("document.space.positions") == tangled
        window.key("ctrl+shift+z")
        assert np.ptp(window.ask("document.space.positions[:, 2]")) < 1e-9

        window.press("Space...")
        window.press(head)
        picture(window, "spaces")
        window.type_into(window.place_of("Space name"), "body")
        window.press("OK")
        assert window.ask("widget('Space name').text_value") == "body"  # It is refused, and stays.
        window.type_into(window.place_of("Space name"), "head")
        window.press("OK")
        assert head in window.ask("document.space.joints")
        window.key("ctrl+z")

        window.key("r")
        window.until("session.camera.goal is None")
        window.drag(*map(window.target, POSES), release=False)
        window.xdo("mouseup", 1)
        time.sleep(0.3)
        window.key("r")
        picture(window, "recorded")
        last = window.ask("document.character.joint_positions(session.pose)")
        window.key("ctrl+e")
        window.type_into(window.place_of("File name"), tmp_path / "shot")
        window.press("Export")
        window.until("message.startswith('Exported')")
        window.key("ctrl+s")
        window.press("Save")
        assert not window.ask("document.modified")

    exported = sk.load_character(tmp_path / "shot.glb")
    end = exported.sample(exported.clips["take 1"], "take 1")
    assert exported.joint_positions(end) == pytest.approx(np.array(last), abs=1e-3)
    assert list(sk.load_layout(tmp_path / f"{file.stem}.json").targets["body"]) == POSES
