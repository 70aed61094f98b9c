"""The panel's page for embedding clips and varying them."""

from functools import partial
from typing import Any

from spatialkey.motion.embed_frames import RATE
from spatialkey.studio.form import MUTED, Form
from spatialkey.studio.session import Session

_BY_PCA, _NO_CLIP = "likeness (PCA)", "nothing"
_TARGETS = ("4", "6", "8", "12", "16", "24", "32", "48")
_SHORTEST, _LONGEST = 0.1, 3.0  # Seconds of fade.


def motion_page(form: Form, session: Session) -> Any:
    walking = form.check(
        "Locomotion",
        lambda: session.document.layout.locomotion,
        session.motion.motions.set_locomotion,
        "The planted foot carries the character as you perform",
    )
    return form.column(
        _embedding(form, session), _curve(form, session), _variation(form, session), walking
    )


def _embedding(form: Form, session: Session) -> Any:
    desk, clips = session.motion, list(session.posing.clips)
    if not clips:
        return form.section(
            "Embed",
            form.text(
                "There are no clips. Open a motion,\nor borrow its clips in Pose mode.", MUTED
            ),
        )

    def setting(title: str, field: str, values: dict[str, object], tip: str) -> tuple[str, Any]:
        def shown() -> str | None:
            return next((k for k, value in values.items() if value == getattr(desk, field)), None)

        return title, form.choice(
            title, lambda: list(values), shown, lambda k: setattr(desk, field, values[k]), tip
        )

    named: dict[str, object] = {name: name for name in clips}
    trails: dict[str, object] = {_BY_PCA: None} | {f"trail of {j}": j for j in desk.touchers}
    rows = [
        setting("Clip", "clip", named, "The motion to lay out"),
        setting("Targets", "targets", {n: int(n) for n in _TARGETS}, "How many, for each clip"),
        setting(
            "Dimensions", "dimensions", {"3": 3, "2": 2}, "Two suit a mouse; three replay better"
        ),
        setting("Place by", "trail", trails, "What decides where each frame goes"),
    ]
    if len(clips) > 1:
        rows[1:1] = [
            setting(
                "With", "second", {_NO_CLIP: None, **named}, "A second clip for the same layout"
            ),
            setting(
                "As",
                "styles",
                {"clusters": False, "styles": True},
                "Side by side, or aligned along Z",
            ),
        ]
    start = form.button(
        "Embed",
        desk.start_embedding,
        "Replace the targets with the clip's",
        enabled=lambda: not desk.progress,
    )
    return form.section(
        "Embed", form.grid(*rows), form.row(start, form.text(lambda: desk.progress, MUTED), None)
    )


def _curve(form: Form, session: Session) -> Any:
    desk, motions = session.motion, session.motion.motions

    def has_curve() -> bool:
        return motions.curve is not None

    takes = form.choice(
        "Curve",
        lambda: session.document.project.take_names,
        lambda: session.take.name if session.take else None,
        lambda name: desk.pick(name, motions.time),
        "Every take is a curve",
    )
    frame = form.slider(
        "Frame",
        lambda: (0.0, max(session.take.length if session.take else 0.0, 0.1)),
        lambda: motions.time,
        lambda time: desk.pick(None, round(time * RATE) / RATE),
        "Seconds",
        enabled=has_curve,
    )
    return form.section(
        "Curve",
        form.grid(("Take", takes), ("Frame", frame)),
        form.row(
            form.button(
                "Play",
                session.toggle_playing,
                "Space",
                enabled=has_curve,
                lit=lambda: session.stage.playback,
            ),
            form.button(
                "Add variation",
                desk.add_variation,
                "Drop a target beside this frame (A)",
                enabled=has_curve,
            ),
            None,
        ),
    )


def _variation(form: Form, session: Session) -> Any:
    desk, motions = session.motion, session.motion.motions

    def fade(side: int) -> float:
        v = motions.variation
        return 0.5 if v is None else (v.time - v.start, v.end - v.time)[side]

    def set_fade(side: int, seconds: float) -> None:
        if v := motions.variation:
            motions.set_range(*((v.time - seconds, v.end), (v.start, v.time + seconds))[side])

    def chosen() -> bool:
        return motions.variation is not None

    fades = (
        (
            title,
            form.slider(
                title,
                lambda: (_SHORTEST, _LONGEST),
                partial(fade, side),
                partial(set_fade, side),
                tip,
                enabled=chosen,
            ),
        )
        for side, (title, tip) in enumerate(
            (("Fade in", "Seconds before its frame"), ("Fade out", "Seconds after its frame"))
        )
    )
    toucher = form.choice(
        "Touch with", lambda: desk.touchers, lambda: desk.toucher, desk.choose_toucher
    )
    return form.section(
        "Variation",
        form.grid(*fades, ("Touch with", toucher)),
        form.row(
            form.button(
                "Bulls-eye",
                desk.add_bulls_eye,
                "Place a point that this hand or foot must touch, at this frame",
                enabled=lambda: desk.touchers and motions.curve,
            ),
            form.button("Reset", motions.reset_pose, "Back to the frame as it was", enabled=chosen),
            form.button("Delete", motions.delete_variation, "With its take", enabled=chosen),
            None,
        ),
        form.text(lambda: desk.verdict, MUTED),
    )
