"""A process that does one piece of work after another must carry nothing over, and nor must its workers."""

import importlib
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from joblib import delayed

import navsim
from navsim.experiment import Experiment, load_experiment, run_experiment
from navsim.study.workers import Crew

SCRIPT = """
import os, pathlib
from navsim import Code
from navsim.experiment import Experiment
from lab_settings import early
from lab_folder import part

class Reader(Code):
    def objection(self, world):
        import lab_late

    def learn(self, experience, rng):
        self.data = int(pathlib.Path("data.txt").read_text())

def measure(job):
    from lab_late import VALUE
    return dict(a=early(), b=part.VALUE, c=VALUE, d=job.trained().data, e=int(os.environ["LAB_VARIABLE"]))

experiment = Experiment(question="?", factors={}, settings={"agent": Reader()}, seeds=2, measure=measure)
"""
CODE = """
import numpy as np
from navsim import Code, Estimate

DISTANCE = {}

class Guess(Code):
    def estimate(self, now, memory):
        return Estimate(np.full(now.count, DISTANCE), np.zeros(now.count))
"""
WORLD = navsim.load_world("box", {"experience.views": 100, "task.max_steps": 5})


def project(folder, number):
    (folder / "lab_folder").mkdir(parents=True)
    (folder / "question.py").write_text(SCRIPT)
    (folder / "lab_settings.py").write_text(f"import functools\n@functools.cache\ndef early(): return {number}")
    (folder / "lab_folder/part.py").write_text(f"VALUE = {number}")
    (folder / "lab_late.py").write_text(f"VALUE = {number}")
    (folder / "data.txt").write_text(str(number))
    return load_experiment(str(folder / "question.py"))


def values(experiment, out, jobs):
    return set(run_experiment(experiment, out, size="tiny", jobs=jobs).results.table["value"])


@pytest.mark.parametrize("jobs", [1, 2])
def test_two_projects_with_the_same_file_names_each_use_their_own(tmp_path, monkeypatch, jobs):
    path = list(sys.path)
    for number, experiment in [(number, project(tmp_path / str(number), number)) for number in (1, 2)]:
        monkeypatch.chdir(tmp_path / str(number))
        monkeypatch.setenv("LAB_VARIABLE", str(number))
        assert values(experiment, "out", jobs) == {number}
    Path("data.txt").write_text("7")
    assert values(experiment, "again", jobs) == {2, 7}
    assert sys.path == path
    assert not {"lab_settings", "lab_folder", "lab_late"} & sys.modules.keys()


def test_an_experiment_is_refused_once_its_module_has_been_edited(tmp_path):
    experiment = project(tmp_path, 1)
    (tmp_path / "lab_late.py").write_text("VALUE = 200")
    with pytest.raises(navsim.InputError, match="lab_late has changed"):
        run_experiment(experiment, tmp_path / "out")


def test_a_module_that_a_notebooks_measure_imports_is_watched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = {"__name__": "__main__", "Experiment": Experiment}
    exec("def measure(job):\n from lab_gain import GAIN\n return {'y': GAIN}", notebook)
    experiment = eval("Experiment(question='?', factors={}, measure=measure)", notebook)
    for gain in (1, 22):
        Path("lab_gain.py").write_text(f"GAIN = {gain}")
        assert values(experiment, "out", 1) == {gain}


def estimate_of(code, jobs):
    run = navsim.compare(WORLD, code, "carried", episodes=2, seeds=2, jobs=jobs)
    return pytest.approx(run.episodes["distance_estimate"].mean() / WORLD.diagonal)


@pytest.mark.filterwarnings("error:Running on one core")
def test_a_module_is_run_as_it_is_in_memory(tmp_path, monkeypatch):
    (tmp_path / "lab_code.py").write_text(CODE.format(0.5))
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("lab_code")
    assert estimate_of(module.Guess(), 2) == 0.5
    module.DISTANCE = 0.1
    with pytest.warns(UserWarning, match="one core, because lab_code:Guess"):
        assert estimate_of(module.Guess(), 2) == 0.1
    (tmp_path / "lab_code.py").write_text(CODE.format(0.25))
    assert estimate_of(importlib.reload(module).Guess(), 2) == 0.25


def test_a_notebooks_class_still_reads_its_globals_after_workers_have_had_it():
    notebook = {"__name__": "__main__"}
    exec(CODE.format(0), notebook)
    for notebook["DISTANCE"], jobs in ((0.1, 2), (0.3, 1)):
        assert estimate_of(notebook["Guess"](), jobs) == notebook["DISTANCE"]


@pytest.mark.filterwarnings("error:Running on one core")
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_process_has_one_copy_of_a_module_even_if_it_cannot_be_pickled(tmp_path, jobs):
    (tmp_path / "lab_modes.py").write_text(
        "import enum, threading\nLOCK = threading.Lock()\nclass Mode(enum.Enum): A = 1\n"
        "def mode():\n with LOCK: return Mode.A"
    )
    (tmp_path / "modes.py").write_text(
        "from navsim.experiment import Experiment\nfrom lab_modes import mode\n"
        "def measure(job):\n from lab_modes import Mode\n return {'same': mode() is Mode.A}\n"
        "experiment = Experiment(question='?', factors={}, measure=measure)"
    )
    assert values(load_experiment(str(tmp_path / "modes.py")), tmp_path / "out", jobs) == {1}


def test_a_job_cannot_change_another_jobs_settings(tmp_path, monkeypatch):
    def measure(job):
        weights = job["weights"]
        weights *= 2
        return {"weights": weights}

    monkeypatch.chdir(tmp_path)
    experiment = Experiment(question="?", factors={}, settings={"weights": np.ones(1)}, seeds=3, measure=measure)
    results = run_experiment(experiment, jobs=1).results
    monkeypatch.chdir(tmp_path.parent)
    assert np.ravel(results.arrays("weights")).tolist() == [2, 2, 2]


def test_workers_are_kept_while_nothing_changes():
    assert len({worker for _ in range(3) for worker in Crew.able_to_do([], 2).pool()([delayed(os.getpid)()] * 4)}) <= 2
