"""Public names, signatures, flags, bundled names and OSC addresses, against tests/surface.txt."""

from tests import surface


def test_nothing_public_is_lost_and_all_that_is_new_is_listed():
    present, listed = surface.present(), surface.listed()
    relaxed = {f"{line} (required)" for line in present}  # What was required need not stay so.
    assert not sorted(listed - present - relaxed), "scripts depend on these; put them back"
    assert not sorted(present - listed), (
        "if these are meant to be public, add them with `.venv/bin/python -m tests.surface`"
    )
