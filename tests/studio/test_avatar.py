"""A bare avatar in the window: its face in close-up, pictures of its targets, and posing it."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.conftest import ROOT
from tests.ready.avatar import ARKIT, avatar
from tests.studio.test_walkthrough import picture

SEEN = "session.body_view.project({}) + (picture.x, picture.y)"


@pytest.mark.thorough
def test_performing_a_face_in_close_up_and_posing_with_the_gizmo(studio, tmp_path):
    with studio(avatar(tmp_path, ARKIT, meshes=2).file) as window:

        def seen(joint):
            index = f"document.character.joint_index({joint!r})"
            place = f"document.character.joint_positions(session.pose)[{index}]"
            return np.array(window.ask(SEEN.format(place)))

        def weight(morph):
            return window.ask(f"session.pose.morphs[document.character.morph_index({morph!r})]")

        window.key("n")
        wide, before = seen("LeftEye") - seen("RightEye"), window.target("aa")
        window.press("Close-up of the face")
        window.until("session.close_up._share == 1")
        assert (seen("LeftEye") - seen("RightEye"))[0] > 3 * wide[0]
        assert window.target("aa") == pytest.approx(before)
        plain = window.picture().getpixel(tuple((window.target("oh") + 9).astype(int)))
        window.press("Targets as pictures")
        window.until("studio.viewport._thumbnails.shown")
        window.drag(window.target("rest"), window.target("aa"))
        window.until("session.pose.morphs.max() > 0.5")
        assert weight("jawOpen") == weight("jawOpen_2") == pytest.approx(0.55, abs=0.05)
        assert window.picture().getpixel(tuple((window.target("oh") + 9).astype(int))) != plain

        window.key("2")
        window.until("not studio.viewport._moving")  # Its sliders leave the picture at rest.
        window.click(window.place_of("Search"))
        window.xdo("type", "pucker")
        window.until("session.pose_aids.search == 'pucker' and session.mode == 'pose'")
        window.until("box('mouthPucker')[0][1] < box('Search')[1][1] + 40")
        window.press("Close-up of the face")
        window.until("session.close_up._share == 0")

        window.click(window.ask("pixel(document.layout.space().home)"))
        window.click((seen("LeftForeArm") + seen("LeftHand")) / 2)
        window.until("session.joint == document.character.joint_index('LeftForeArm')")
        rings = "studio.viewport.mouse.tool._gizmo(document.character.skeleton.world(session.pose))"
        axis = window.ask(f"int(abs({rings}.axes[:, 2]).argmax())")
        start = window.ask(f"int({rings}._near[{axis}, :40].nonzero()[0][3])")
        turn = "session.pose.rotations[session.joint]"
        was = np.array(window.ask(turn))
        window.drag(*window.ask(SEEN.format(f"{rings}._rings[{axis}, [{start}, {start + 3}]]")))
        change = (Rotation.from_quat(was).inv() * Rotation.from_quat(window.ask(turn))).as_rotvec(
            degrees=True
        )
        assert np.delete(change, axis) == pytest.approx([0, 0], abs=0.1) and 8 < change[axis] < 30
        window.type_into(window.place_of("Angles 1"), "40")
        assert window.ask("session.posing.angles(session.joint)[0]") == pytest.approx(40)


@pytest.mark.thorough
def test_a_bare_face_is_performed_by_its_pictures(studio):
    with studio(ROOT / "characters" / "face.glb") as window:
        window.press("space expression")
        window.key("z")
        window.key("i")
        window.drag(window.target("neutral"), window.target("happy"))
        window.move(window.at(0.5, 0.97))
        window.until("session.pose.morphs.max() > 0.5 and studio.viewport._thumbnails.shown")
        picture(window, "close-up")


def test_what_has_changed_in_a_rig_is_said_in_the_window(studio):
    with studio(ROOT / "tests" / "stored" / "rig-1" / "changed-rig.json") as window:
        assert "avatar.gltf has changed: matched" in window.ask("message")
        assert "has changed" in window.log.read_text()
