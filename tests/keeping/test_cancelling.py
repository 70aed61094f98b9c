"""Cancelling an export of several takes, which has processes of its own."""

import time
from dataclasses import replace

from spatialkey.export.background import ExportJob, writer_for
from spatialkey.formats.layout.reader import load_project
from tests.keeping.helpers import take_to


def test_it_stops_when_asked_and_leaves_nothing(tmp_path):
    takes = [replace(take_to(load_project("dancer"), 1, n), trim=(0, 60)) for n in "ab"]
    job = ExportJob(takes[0], file := tmp_path / "a.mp4", writer_for(takes, file))
    while not any(tmp_path.iterdir()):
        assert job.poll() is None
        time.sleep(0.05)
    job.cancel()
    assert job._process.exitcode == 0  # It was not killed, so it ended its workers.
    assert not list(tmp_path.iterdir())
