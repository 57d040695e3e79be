"""A process that does one piece of work after another must carry nothing over, and nor must its workers."""

import importlib
import os
import sys

import pytest
from joblib import delayed

import navsim
from navsim.experiment import load_experiment, run_experiment
from navsim.study.workers import pool

SCRIPT = """
import os, pathlib
from navsim.experiment import Experiment
from lab_settings import EARLY

def measure(job):
    from lab_settings import LATE
    data = int(pathlib.Path("data.txt").read_text())
    return {"early": EARLY, "late": LATE, "data": data, "variable": int(os.environ["LAB_VARIABLE"])}

experiment = Experiment(question="?", factors={}, seeds=2, measure=measure)
"""
CODE = """
import numpy as np
from navsim import Code, Estimate

class Guess(Code):
    def estimate(self, now, memory):
        return Estimate(np.full(now.count, {}), np.zeros(now.count))
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_two_projects_with_the_same_file_names_each_use_their_own(tmp_path, monkeypatch, jobs):
    path, experiments = list(sys.path), {}
    for number in (1, 2):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "question.py").write_text(SCRIPT)
        (folder / "lab_settings.py").write_text(f"EARLY = LATE = {number}")
        (folder / "data.txt").write_text(str(number))
        experiments[number] = load_experiment(str(folder / "question.py"))
    for number, experiment in experiments.items():
        monkeypatch.chdir(tmp_path / str(number))
        monkeypatch.setenv("LAB_VARIABLE", str(number))
        assert run_experiment(experiment, jobs=jobs).results.table["value"].tolist() == [number] * 8
        load_experiment(str(tmp_path / str(3 - number) / "question.py"))
        assert run_experiment(experiment, "again", jobs=jobs).results.table["value"].tolist() == [number] * 8
    assert sys.path == path


def test_workers_run_a_code_as_it_was_last_reloaded(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    world = navsim.load_world("box", {"experience.views": 100, "task.max_steps": 5})
    for distance in (0.5, 0.25):
        (tmp_path / "lab_code.py").write_text(CODE.format(distance))
        code = importlib.reload(importlib.import_module("lab_code")).Guess()
        run = navsim.compare(world, code, "carried", episodes=2, seeds=2, jobs=2)
        assert run.episodes["distance_estimate"].tolist() == pytest.approx([distance * world.diagonal] * 4)


def test_workers_are_kept_while_nothing_changes():
    assert len({worker for _ in range(3) for worker in pool(2)([delayed(os.getpid)()] * 4)}) <= 2
