"""The same problems as `fairlead solve`, handed whole to general solvers: HiGHS and Clarabel.

    peers.py generate QUEUES SHAPES RESOURCES SEED > problem.json
    peers.py drfh|pf problem.json

Queues are flat, and every task must fit every node that has its resources. solve_seconds is processor
time inside the solver. If the solver fails, or reaches PEER_SECONDS, the answer has no queues.
"""

import json
import math
import os
import random
import sys
import time
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

Json = dict[str, Any]
Vector = NDArray[np.float64]


def generate(queues: int, shapes: int, resources: int, seed: int) -> Json:
    """Draws about 12,000 nodes. Resources past the second are accelerators, which few have or need."""
    draw = random.Random(seed)
    accelerators = [f"accelerator{k}" for k in range(resources - 2)]
    problem: Json = {"nodes": [], "queues": []}
    for s in range(shapes):
        capacity = {"vcores": draw.randrange(16, 129, 4), "memory": draw.randrange(64, 1025, 16)}
        capacity.update({name: 8 for name in accelerators if s == 0 or draw.random() < 0.3})
        count = math.ceil(draw.expovariate(shapes / 12_000))
        problem["nodes"].append({"name": f"s{s}", "count": count, "capacity": capacity})
    for q in range(queues):
        task = {"vcores": draw.randint(1, 8), "memory": draw.randint(1, 48)}
        task.update({name: 1 for name in accelerators if draw.random() < 0.2})
        bound = {"max_tasks": math.ceil(draw.lognormvariate(0, 1) * 1e5 / queues)} if draw.random() < 0.6 else {}
        problem["queues"].append({"name": f"q{q}", "weight": draw.randint(1, 5), "task": task, **bound})
    return problem


class Program:
    """One variable for each queue on each shape that it can use, in units of the queue's fair guess."""

    def __init__(self, problem: Json) -> None:
        nodes, queues = problem["nodes"], problem["queues"]
        names = sorted({name for node in nodes for name in node["capacity"]})
        stock = np.array([[node["count"] * node["capacity"].get(name, 0.0) for name in names] for node in nodes])
        needs = np.array([[queue["task"].get(name, 0.0) for name in names] for queue in queues])
        weights = np.array([queue["weight"] for queue in queues], dtype=float)
        demands = np.array([queue.get("max_tasks", math.inf) for queue in queues])
        entitled = weights / weights.sum() / (needs / stock.sum(axis=0)).max(axis=1)

        self.weights = weights
        self.unit_tasks = np.minimum(entitled, demands)
        self.entitled, self.demands = entitled / self.unit_tasks, demands / self.unit_tasks
        owner, shape = np.nonzero((needs > 0).astype(int) @ (stock == 0).T == 0)
        self.totals = sparse.csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
        variable, resource = np.nonzero(needs[owner])
        taken = needs[owner[variable], resource] * self.unit_tasks[owner[variable]] / stock[shape[variable], resource]
        self.fullness = sparse.csr_array((taken, (shape[variable] * len(names) + resource, variable)))


def drfh(program: Program, allowed: float) -> tuple[Vector | None, float]:
    """Raises one level by linear programs, settling the queues that are satisfied or stuck."""
    settled = np.full(len(program.weights), np.nan)
    objective = np.zeros(program.totals.shape[1] + 1)
    objective[-1] = -1
    spent = 0.0
    while (unsettled := np.isnan(settled)).any():
        pace = np.where(unsettled, program.entitled, 0)
        matrix = sparse.block_array([[-program.totals, pace[:, None]], [program.fullness, None]], format="csr")
        bounds = np.concatenate([np.nan_to_num(settled) * (1e-10 - 1), np.ones(program.fullness.shape[0])])
        began = time.process_time()
        result = optimize.linprog(objective, matrix, bounds, method="highs", options={"time_limit": allowed - spent})
        spent += time.process_time() - began
        if not result.success or spent >= allowed:
            return None, spent
        offered = pace * result.x[-1]
        stopping = offered >= program.demands
        if not stopping.any():
            blame = -result.ineqlin.marginals[: len(pace)] * pace
            stopping = blame > 1e-8 * blame.max()
        settled[stopping] = np.minimum(offered, program.demands)[stopping]
    return settled, spent


def pf(program: Program, allowed: float) -> tuple[Vector | None, float]:
    """Maximises the weighted sum of logarithms. Only the last attempt is timed."""
    import cvxpy  # slow to import, and only this policy needs it

    x = cvxpy.Variable(program.totals.shape[1], nonneg=True)
    got, bounded = program.totals @ x, np.flatnonzero(np.isfinite(program.demands))
    rules = [program.fullness @ x <= 1]
    if bounded.size:
        rules.append(got[bounded] <= program.demands[bounded])
    model = cvxpy.Problem(cvxpy.Maximize(program.weights @ cvxpy.log(got)), rules)
    data, chain, inverse = model.get_problem_data(cvxpy.CLARABEL, solver_opts={})
    warnings.simplefilter("ignore")
    for caution in (0.9, 0.7, 0.5):
        began = time.process_time()
        raw = chain.solve_via_data(model, data, solver_opts={"max_step_fraction": caution, "time_limit": allowed})
        spent = min(raw.solve_time, time.process_time() - began)
        if str(raw.status) == "Solved":
            model.unpack_results(raw, chain, inverse)
            return got.value, spent
        if raw.solve_time >= allowed:
            break
    return None, spent


def answer(policy: str, problem: Json) -> Json:
    program = Program(problem)
    units, seconds = {"drfh": drfh, "pf": pf}[policy](program, float(os.environ.get("PEER_SECONDS", "3600")))
    tasks = [] if units is None else units * program.unit_tasks
    return {"solve_seconds": seconds, "queues": [{"tasks": count} for count in tasks]}


def main(command: str = "", *arguments: str) -> None:
    if command == "generate" and len(arguments) == 4:
        print(json.dumps(generate(*(int(argument) for argument in arguments))))
    elif command in ("drfh", "pf") and len(arguments) == 1:
        with open(arguments[0], encoding="utf-8") as file:
            print(json.dumps(answer(command, json.load(file))))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
