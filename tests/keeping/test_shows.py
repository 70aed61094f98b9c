"""A show's recording and its log: run again, and on a disk that fills."""

import re
import sys

import pytest

from spatialkey.base.errors import SpatialkeyWarning
from spatialkey.formats.character_file import load_character
from spatialkey.formats.path_file import read_path
from spatialkey.formats.scene.inputs import read_inputs
from tests.conftest import run
from tests.tracking.helpers import free_port

LIVE = ("live", "dancer", "--tracker", "osc", "--listen", "127.0.0.1:0", "--headless")
needs_limits = pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")


def with_room_for(size):
    limit = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    return f"import resource, sys; sys.dont_write_bytecode = True; {limit}"


@pytest.mark.parametrize("suffix", ["glb", "csv"])
@pytest.mark.thorough(every=2)
def test_the_last_show_is_kept_and_one_that_was_never_exported_is_pointed_out(suffix, tmp_path):
    record, log = tmp_path / f"show.{suffix}", tmp_path / "show.log"
    record.write_text("the last show")
    log.write_text("its log")
    (left := tmp_path / "show.recording.csv").write_text("time,space,x,y,z\n0,body,0,1,0\n0.2,bo")
    said = run(*LIVE, "--record", record, "--log", log, "--duration", 0.3).stderr
    assert (tmp_path / f"show.former.{suffix}").read_text() == "the last show"
    assert (tmp_path / "show.former.log").read_text() == "its log"
    assert f"kept as show.former.{suffix}" in said
    assert "kept as show.former.log" in said
    assert f"{left} was never exported" in said
    advice = re.search("try: spatialkey (.*)", said)[1].split()
    assert "line 3 is cut short" in run(*advice).stderr


@needs_limits
def test_with_no_room_anywhere_it_says_how_much_there_is(tmp_path):
    flags = ("--record", tmp_path / "show.glb", "--duration", 2)
    port = free_port()
    hand = f"""
import socket, threading, time
from spatialkey.tracking.osc.packets import message
def wave(sender=socket.socket(type=socket.SOCK_DGRAM)):
    while not time.sleep(0.01):
        data = message("/spatialkey/cursor/a", time.time() % 1, 1.0, 0.0)
        sender.sendto(data, ("127.0.0.1", {port}))
threading.Thread(target=wave, daemon=True).start()
"""
    words = [word.replace(":0", f":{port}") for word in LIVE]
    said = run(*words, *flags, status=2, before=hand + with_room_for(6000)).stderr
    kept = read_path(tmp_path / "show.recording.csv", ["body"]).duration
    assert 0.3 < kept < 1.7
    assert f"only the first {kept:.1f} s of 2.0 s" in said
    assert "safe" not in said
    assert (tmp_path / "show.recording.csv").read_text().endswith("\n")


def test_with_room_on_another_disk_the_whole_take_goes_there(tmp_path):
    full = f"""
import errno, os
sync = os.fsync
def fsync(number):
    if any(os.path.samestat(os.fstat(number), e.stat()) for e in os.scandir({str(tmp_path)!r})):
        raise OSError(errno.ENOSPC, "No space left on device")
    sync(number)
os.fsync = fsync"""
    flags = ("--record", tmp_path / "show.glb", "--duration", 0.5)
    said = run(*LIVE, *flags, status=2, before=full).stderr
    other = re.search("no space left on device; the whole take is in (.*) instead", said)[1]
    assert load_character(other).clips[-1].duration == pytest.approx(0.5, abs=0.04)


def test_a_path_that_is_torn_before_its_last_number_reads_as_its_whole_rows(tmp_path):
    whole = "time,space,x,y,z\n" + "".join(f"{t},body,0.5,1.5,0.25\n" for t in (0, 1, 2))
    row = "3.5,body,-1.25e-05,1.5,-"
    for cut in range(1, len(row) + 1):
        (file := tmp_path / "show.csv").write_text(whole + row[:cut])
        with pytest.warns(SpatialkeyWarning, match="line 5 is cut short"):
            assert read_path(file, ["body"]).duration == 2
    file.write_text(whole + "3,body,0,1,0")
    assert read_path(file, ["body"]).duration == 3
    (file := tmp_path / "hop.recording.csv").write_text("time,input,x,y,z\n0.5,A,1\n0.6,mou")
    with pytest.warns(SpatialkeyWarning, match="line 3 is cut short"):
        assert list(read_inputs(file)[0]) == [60]
