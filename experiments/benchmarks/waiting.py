"""What a user waits for at the command line, by the clock, on all cores. The first run compiles afresh."""

import filecmp
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

COMMANDS = [
    ("first run", ["run", "alberta", "--out", "first"]),
    ("later run", ["run", "alberta", "--out", "later"]),
    ("help", ["--help"]),
    ("check", ["check", "alberta"]),
    ("inspect", ["inspect", "later"]),
]


def memory(process: psutil.Process) -> int:
    try:
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    except psutil.Error:  # one of them has just ended
        return 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        settings = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"}}
        for name, arguments in COMMANDS:
            start, peak = time.perf_counter(), 0
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = psutil.Popen([sys.executable, "-m", "navsim", *arguments], **settings, **quiet)
            while process.poll() is None:
                with suppress(psutil.TimeoutExpired):
                    process.wait(0.3)
                peak = max(peak, memory(process))
            assert process.returncode == 0
            print(f"{name:10}{time.perf_counter() - start:6.1f} s{peak / 2**20:7.0f} MB in all processes", flush=True)
        same = filecmp.cmp(f"{folder}/first/episodes.csv", f"{folder}/later/episodes.csv", shallow=False)
        print(f"The two runs' episodes are {'the same' if same else 'DIFFERENT'}.")
