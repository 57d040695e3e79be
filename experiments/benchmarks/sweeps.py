"""What the sweep engine costs: its overhead on trivial jobs, and its speed-up on two cores."""

import resource
import tempfile
import time

from navsim.experiment import Experiment, Job, run_experiment


def trivial(job: Job) -> dict[str, float]:
    return {"value": job["index"]}


def seconds(experiment: Experiment, jobs: int, seed: int = 0) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        findings = run_experiment(experiment, folder, jobs=jobs, seed=seed)
        assert findings.failures.empty
        return time.perf_counter() - start


if __name__ == "__main__":
    for count in (100, 10_000, 40_000):
        sweep = Experiment(question="Overhead", factors={"index": range(count // 10)}, seeds=10, measure=trivial)
        costs = [f"{1000 * seconds(sweep, jobs) / count:.2f} ms a job with --jobs {jobs}" for jobs in (1, 2)]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts kilobytes
        print(f"{count:>6,} trivial jobs: {', '.join(costs)}; peak memory {peak:.0f} MB")

    agents = {"agent": ["value_unit", "place_cell"]}
    seconds(Experiment(question="Compile", factors=agents, seeds=1), jobs=2, seed=100)
    one, two = (seconds(Experiment(question="Speed-up", factors=agents, seeds=8), jobs) for jobs in (1, 2))
    print(f"16 real jobs: {one:.1f} s with one job, {two:.1f} s with two: {one / two:.2f} times as fast")
