from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import navsim
from navsim import InputError
from navsim.agents.name_networks import places_of, rating_table
from navsim.analysis import tables
from navsim.analysis.maps import map_from_answers
from navsim.view.name_network import NameNetworks

PLACES = {"a": (0, 0), "b": (300, 0), "NA": (300, 400), "=1+1": (0, 400)}
TABLE = "name,a,b,NA,=1+1\na,0,300,500,400\nb,300,0,400,500\nNA,500,400,0,300\n=1+1,400,500,300,0\n"


def with_table(folder, text, key="distances"):
    (folder / "t.csv").write_text(text)
    landmarks = [{"name": name, "x": x, "y": y} for name, (x, y) in PLACES.items()]
    return navsim.load_world({"landmarks": landmarks, key: folder / "t.csv"})


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "Road distances\n\n" + TABLE.replace(",", ";").replace("400", "400,0").replace("name", ""),
        ",B,a,=1+1,NA,\nNA,400,500,300,-,\nA,300,,400,500,\n=1+1,500,400,0,300,\nb,0,300,500,400,\n",
    ],
)
def test_a_table_of_distances_is_matched_to_the_landmarks_by_name(tmp_path, text):
    world = with_table(tmp_path, text)
    assert np.array(world.distances) == pytest.approx(tables.distances(places_of(world)))
    assert rating_table(world)[0].tolist() == [0, 7, 10, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("b,300,0,400,500\n", ""), "line 1: has no row for 'b'"),
        (TABLE.replace("b,300,0,400", "b,300,0,"), "line 3: has a gap from b to NA"),
        (TABLE.replace("\nb,", "\nBanff,"), "line 3: 'Banff' is not one of the world's landmarks"),
        (TABLE + "a,0,1,1,1\n", "line 6: 'a' has two rows"),
        (TABLE.replace("500", "far"), "line 2: a to NA: 'far' is not a number"),
        (TABLE.replace("500", "-500"), "distances.0.2"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        with_table(tmp_path, text)


def test_new_landmarks_do_not_inherit_the_old_ratings():
    landmarks = [{"name": name, "x": x, "y": y} for name, (x, y) in PLACES.items()]
    assert rating_table(navsim.load_world("alberta")).max() == 10
    assert not navsim.load_world("alberta", {"landmarks": landmarks, "outline": []}).ratings


def test_true_answers_give_the_map_with_north_up():
    places = places_of(navsim.load_world("alberta"))
    found = 100 * map_from_answers(tables.ratings(tables.distances(places), step=100), tables.directions(places))
    assert np.linalg.norm(found - (places - places.mean(axis=0)), axis=1).mean() < 20


def test_the_gazetteer_travels_in_the_dark_by_its_networks_map_and_stays_out_of_the_verdict():
    world = navsim.load_world("alberta_cities", {"experience.views": 1000})
    run = navsim.compare(world, ["gazetteer", "head_direction"], ["dark"], episodes=60, seeds=1, record=0)
    found = run.summary.set_index("agent").loc["gazetteer"]
    assert 5 < found["miss"] < 70  # neither lost, nor as good as the true map would make it
    assert found["distance_r2"] > 0.9
    assert "gazetteer" not in run.verdict["dark"]


def test_the_alberta_run_trains_the_papers_network_and_inspect_reads_it(cli):
    small = ["--set", "experience.views=3000", "--set", "parameters.value_unit={units: 8, updates: 200}"]
    small += ["--agents", "value_unit", "--conditions", "standard", "--episodes", 3, "--seeds", 2, "--jobs", 1]
    assert cli("run", "alberta", *small, "--out", "run")[0] == 0
    assert "converged after" in Path("run/report.html").read_text("utf-8")
    status, output, _ = cli("inspect", "run")
    assert status == 0
    assert "Of 8 value_unit units" in output
    assert pd.read_csv("run/inspection/from_to_lines.csv")["r2"].median() > 0.9
    assert pd.read_csv("run/inspection/recovered_map.csv").eval("error < chance_error / 3").all()
    assert pd.read_csv("run/inspection/viewpoints.csv")[["r", "chance", "held_out_r2"]].notna().all(axis=None)

    run = navsim.load_run("run")
    failed = NameNetworks(run.world, {**run.extras, "converged": np.array([False, True])})
    assert "seed 0 did not converge" in failed.text()
