"""A seeded slice of `python -m tools.fuzz`."""

import subprocess
import sys

from tests.conftest import ROOT, THOROUGH
from tools.fuzz import running
from tools.fuzz.readers import READERS


def test_every_reader_refuses_a_damaged_file_or_makes_sense_of_it(tmp_path):
    command = [sys.executable, "-m", "tools.fuzz", "--keep", tmp_path]
    command += ["--times", "1" if THOROUGH else "0.2"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count(" 0 faults\n") == len(READERS)


def test_the_fuzzer_reports_a_careless_reader(monkeypatch):
    careless = READERS["display"]._replace(use=lambda file: file.read_text().split("size =")[1])
    monkeypatch.setitem(READERS, "display", careless)
    outcomes = {case.outcome.split()[0] for case in running.cases("display", 0, 60)}
    assert outcomes >= {"read", "IndexError"}
