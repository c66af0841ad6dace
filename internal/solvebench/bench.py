"""Checks `fairlead solve` against general solvers, then prints how many times faster it is."""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
from peers import Json

# The relative difference in any queue's tasks that counts as agreement. It is the peers' own precision.
TOLERANCE = {"drfh": 1e-5, "pf": 1e-3}


def run(*command: object, timeout: float | None = None) -> Json:
    done = subprocess.run([str(word) for word in command], capture_output=True, check=True, timeout=timeout)
    return json.loads(done.stdout)


def solve(fairlead: str, policy: str, path: Path) -> Json:
    """On a busy machine, the processor time of the whole command is the tighter bound on solving."""
    before = children_seconds()
    result = run(fairlead, "solve", path, "--policy", policy, "--output", "json")
    return result | {"solve_seconds": min(result["solve_seconds"], children_seconds() - before)}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def difference(ours: Json, theirs: Json) -> float:
    return max(abs(a["tasks"] / b["tasks"] - 1) for a, b in zip(ours["queues"], theirs["queues"], strict=True))


def check_agreement(fairlead: str, count: int, path: Path) -> bool:
    draw = random.Random(1)
    gaps: dict[str, list[float]] = {policy: [] for policy in TOLERANCE}
    for seed in range(count):
        problem = peers.generate(draw.randint(1, 60), draw.randint(1, 12), draw.randint(2, 5), seed)
        path.write_text(json.dumps(problem))
        for policy, found in gaps.items():
            if (theirs := peers.answer(policy, problem))["queues"]:
                found.append(difference(solve(fairlead, policy, path), theirs))
    for policy, found in gaps.items():
        print(f"{policy}: largest difference {max(found, default=0):.1e} on {len(found)} of {count} random problems")
    return all(gap <= TOLERANCE[policy] for policy, found in gaps.items() for gap in found)


def race(options: argparse.Namespace, policy: str, path: Path) -> tuple[str, bool]:
    """Returns a row of the table, and whether the answers agree as far as there are two."""
    runs = [solve(options.fairlead, policy, path) for _ in range(5)]
    ours = min(result["solve_seconds"] for result in runs)
    row = f"{1000 * ours:12.2f}"
    try:
        theirs = run(sys.executable, options.oracle, policy, path, timeout=4 * options.seconds)
    except subprocess.TimeoutExpired:
        return f"{row}  the peer had no answer after {4 * options.seconds:g} s", True
    except subprocess.CalledProcessError:
        return f"{row}  the peer failed", True
    seconds = theirs["solve_seconds"]
    if not theirs["queues"]:
        return f"{row} {f'>{1000 * seconds:.1f}':>10} {f'>{seconds / ours:.1f}':>8}  unfinished", True
    gap = difference(runs[0], theirs)
    return f"{row} {1000 * seconds:10.1f} {seconds / ours:8.1f} {gap:11.1e}", gap <= TOLERANCE[policy]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--fairlead", default="bin/fairlead", help="the binary")
    parser.add_argument("--oracle", default=peers.__file__, help="a script with the command line of peers.py")
    parser.add_argument("--queues", type=int, nargs="+", default=[20, 200, 1000, 10_000], help="sizes to time")
    parser.add_argument("--shapes", type=int, nargs="+", default=[5, 10, 50, 200], help="sizes to time")
    parser.add_argument("--resources", type=int, default=3, help="of the timed problems")
    parser.add_argument("--seed", type=int, default=1, help="of the timed problems")
    parser.add_argument("--seconds", type=float, default=15, help="after which a peer is stopped")
    parser.add_argument("--agreement", type=int, default=300, help="random problems to check against peers.py")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    os.environ["PEER_SECONDS"] = str(options.seconds)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "problem.json")
        agreed = check_agreement(options.fairlead, options.agreement, path)
        print("\npolicy queues shapes  fairlead ms    peer ms    ratio  difference")
        for policy in TOLERANCE:
            for queues in options.queues:
                for shapes in options.shapes:
                    problem = run(sys.executable, options.oracle, "generate", queues, shapes, options.resources, options.seed)
                    path.write_text(json.dumps(problem))
                    row, same = race(options, policy, path)
                    print(f"{policy:6} {queues:6} {shapes:6} {row}", flush=True)
                    agreed = agreed and same
    if not agreed:
        sys.exit("some answers differ by more than the tolerance")


if __name__ == "__main__":
    main()
