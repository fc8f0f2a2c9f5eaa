"""Runs this folder's images, compares with the emulator's results, and prints a report."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

_KIT = Path(__file__).resolve().parents[2]
_NEEDS = {"gpu": {"numpy": "numpy", "cuda": "cuda-bindings"}, "cpu": {"numpy": "numpy", "llvmlite": "ptxtool"}}  # fmt: skip
_NO_GPU = 77
_MOST_WORKERS = 4  # each has a context on the GPU


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--device", choices=["gpu", "cpu"], default="gpu")
    add("--seconds", type=float, default=285, help="when to stop and report")
    add("--only", metavar="TEXT", default="", help="run the tests with this in their name")
    add("--worker", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    deadline = time.monotonic() + args.seconds
    if missing := [name for module, name in _NEEDS[args.device].items() if not find_spec(module)]:
        parser.error(f"--device {args.device} needs: pip install {' '.join(missing)}")

    from gpu_kit.shipped import report, worker
    from gpu_kit.shipped.store import Store

    from ptxtool.support.errors import NoGpu

    store = Store(_KIT)
    if args.worker:
        return worker.work(store, args.worker[0], args.device, args.worker[1])
    try:
        heading = report.heading(args.device)
    except NoGpu as error:
        print(error, file=sys.stderr)
        return _NO_GPU
    groups = [group for group in store.groups() if args.only in group]
    if not groups:
        parser.error(f"no test has '{args.only}' in its name")

    def results_of(group):
        lines, ending = _in_a_process(group, args.device, deadline)
        results = [worker.Result(*json.loads(line)) for line in lines]
        left = store.entries(group)[len(results) :]
        results += [worker.Result(area, test, "", [ending]) for area, test, _ in left]
        print(*report.differences(results), sep="", end="", flush=True)
        return results

    timed = [group for group in groups if "test_timing" in group]  # with the GPU to themselves
    results = [each for group in timed for each in results_of(group)]
    with ThreadPoolExecutor(min(_MOST_WORKERS, len(os.sched_getaffinity(0)))) as pool:
        others = pool.map(results_of, [group for group in groups if group not in timed])
        results += [each for some in others for each in some]
    print("", heading, *report.summary(results), sep="\n")
    return 1 if any(each.differences for each in results) else 0


def _in_a_process(group, device, deadline):
    """A kernel may never end, and a driver may crash. The lines so far, and why no more came."""
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as results:
        options = "--device", device, "--worker", group, results.name
        path = os.pathsep.join([str(_KIT), *filter(None, [os.environ.get("PYTHONPATH")])])
        with subprocess.Popen(
            [sys.executable, _KIT / "run", *options],
            env=os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            process_group=0,
        ) as process:
            try:
                said = process.communicate(timeout=max(0, deadline - time.monotonic()))[1]
                ending = f"the process ended with {process.returncode}: {said[-300:]}"
            except subprocess.TimeoutExpired:
                ending = "not finished in time"
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        return results.readlines(), ending
