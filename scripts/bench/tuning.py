"""Measures `runner tune` on synthetic solvers, whose true optimum is known.

    tuning.py loss      the score that its choice loses, beside Optuna (pip install optuna scipy)
    tuning.py claims    how often it claims a gain from parameters that do nothing
    tuning.py cpu       its CPU time for each solver run

A solver is a formula with noise. `runner` starts it as an awk program. Optuna is given the same
formula, tasks, noise and number of runs.
"""

import argparse
import importlib
import json
import math
import random
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

from common import Measurement, find_runner, measure, print_table

TASKS = 50
SIZED_TASKS = 100
GROUPS = 3
FAMILIES = ["smooth", "pointed", "dozen", "crashing", "choice", "sized"]
FUNCTIONS = {"exp": math.exp, "log": math.log, "sqrt": math.sqrt}

Setting = dict[str, float]
Choice = Callable[[int], Setting]
"""The setting for each task."""


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float
    is_log: bool = False
    is_whole: bool = False
    is_choice: bool = False
    """Among the whole numbers of its range, which are then in no order."""

    def value(self, position: float) -> float:
        """The value that lies at `position`, from 0 to 1, in the range."""
        exact = self.low + (self.high - self.low) * position
        if self.is_log:
            exact = self.low * (self.high / self.low) ** position
        return round(exact) if self.is_whole else exact

    def evaluate(self, tuned: str | float, feature: int) -> float:
        """What a solver gets from a number or an expression of N."""
        names = {**FUNCTIONS, "N": feature}
        value = min(max(eval(compiled(str(tuned).replace("^", "**")), names), self.low), self.high)
        return float(math.floor(value + 0.5) if self.is_whole else value)

    def position(self) -> str:
        """The inverse of `value`, as a formula."""
        if self.is_log:
            return f"log({self.name}/{self.low})/{math.log(self.high / self.low)}"
        return f"({self.name}-({self.low}))/{self.high - self.low}"

    def choices(self) -> list[int]:
        return list(range(int(self.low), int(self.high) + 1))

    def declaration(self) -> str:
        if self.is_choice:
            values = json.dumps(list(map(str, self.choices())))
            return f'{self.name} = {{ default = "{self.value(0.5)}", values = {values} }}'
        keys = f"default = {self.value(0.5)}, min = {self.low}, max = {self.high}"
        return f"{self.name} = {{ {keys}, log = {str(self.is_log).lower()} }}"


def parameters(count: int) -> list[Parameter]:
    shapes = [(0.001, 10.0, True, False), (0.0, 1.0, False, False), (20, 600, False, True)]
    return [Parameter(f"P{index}", *shapes[index % 3]) for index in range(count)]


@cache
def compiled(formula: str) -> CodeType:
    return compile(formula, "formula", "eval")


@dataclass(frozen=True)
class Solver:
    """Its formulas read alike in Python and in awk."""

    parameters: list[Parameter]
    optimum: Setting
    """On a task whose N is 100."""
    drop: str
    """What a setting takes from the logarithm of the score: 0 at the optimum."""
    crashes: str
    sizes: list[float]
    features: list[int]
    """Each task's N, in rising order."""
    noise: float = 0.03

    def share(self, setting: Setting, task: int) -> float:
        """The expected score, against that at the optimum."""
        names = {**FUNCTIONS, **setting, "N": self.features[task]}
        crashes, drop = (eval(compiled(formula), names) for formula in (self.crashes, self.drop))
        return 0.0 if crashes else math.exp(-drop)

    def loss(self, choice: Choice) -> float:
        return 1 - statistics.mean(self.share(choice(it), it) for it in range(len(self.sizes)))

    def score(self, setting: Setting, task: int, rng: random.Random) -> float:
        return self.sizes[task] * self.share(setting, task) * math.exp(rng.gauss(0, self.noise))

    def program(self) -> str:
        """Its luck changes with every parameter, or the two sides of a race would share theirs."""
        mixed = "+".join(f"1000003*{it.name}" for it in self.parameters)
        return f"""{{
            N = $2
            if ({self.crashes}) exit 1
            srand(int(seed + {mixed}) % 2147483647); rand()
            shock = sqrt(-2 * log(1 - 0.999999999 * rand())) * cos(6.283185307 * rand())
            print "an answer"
            printf "Score = %.3f\\n", $1 * exp({self.noise} * shock - ({self.drop})) > "/dev/stderr"
        }}"""


def make_solver(family: str, seed: int) -> Solver:
    """Optima are lopsided, the first two parameters interact, and the last does nothing.

    smooth    each parameter falls away steeply on one side of its optimum
    pointed   the optimum is a kink, so that a near miss costs more
    dozen     smooth, with twelve parameters, of which four do nothing
    crashing  smooth, and it crashes if the first parameter is a little too high
    choice    smooth, with a choice of four; each has its own level and moves the third's optimum
    sized     half smooth and half pointed; the first three optima move with the logarithm of N
    idle      no parameter does anything
    """
    rng = random.Random(f"{family} {seed}")
    all_parameters = parameters(12 if family == "dozen" else 5)
    active = all_parameters[: {"dozen": 8, "idle": 0}.get(family, 4)]
    # An optimum that moves needs room to stay within its range.
    room = (0.3, 0.7) if family == "sized" else (0.12, 0.88)
    optimum = {it.name: it.value(rng.uniform(*room)) for it in all_parameters}
    offsets = [
        f"({it.position()}-{eval(it.position(), {'log': math.log, **optimum})})" for it in active
    ]
    terms = ["0"]
    if family == "choice":
        all_parameters.append(Parameter("MOVE", 0, 3, is_whole=True, is_choice=True))
        optimum["MOVE"], *others = rng.sample(range(4), 4)
        for other in others:
            terms.append(f"{rng.uniform(0.005, 0.04)}*(MOVE=={other})")
            offsets[2] = f"({offsets[2]}+({rng.uniform(-0.2, 0.2)})*(MOVE=={other}))"
    if family == "sized":
        for index in range(3):
            slope = rng.choice([-1, 1]) * rng.uniform(0.06, 0.11)
            offsets[index] = f"({offsets[index]}-({slope})*log(N/100))"
    for offset in offsets:
        weight, skew = rng.uniform(0.08, 0.38), rng.choice([-1, 1]) * rng.uniform(1, 3.5)
        pointed = f"{weight / 4}*(sqrt({offset}*{offset})+({skew / 6})*{offset})"
        smooth = f"{2 * weight / skew**2}*(exp(({skew})*{offset})-1-({skew})*{offset})"
        terms.append({"pointed": pointed, "sized": f"({pointed}+{smooth})/2"}.get(family, smooth))
    if offsets:
        ridge = f"({offsets[0]}+({rng.choice([-1, 1]) * rng.uniform(0.8, 1.4)})*{offsets[1]})"
        terms.append(f"{0.05 if family == 'sized' else 0.1}*{ridge}*{ridge}")
    crashes = f"{offsets[0]}>0.03" if family == "crashing" else "0"
    tasks = range(SIZED_TASKS if family == "sized" else TASKS)
    sizes = [float(round(math.exp(rng.gauss(13, 1.5)))) for _ in tasks]
    features = sorted(round(20 * 25 ** rng.random()) for _ in tasks)
    return Solver(all_parameters, optimum, "+".join(terms), crashes, sizes, features)


@contextmanager
def contest(solver: Solver) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").mkdir()
        for task, size in enumerate(solver.sizes):
            (folder / "in" / f"{task:04}.txt").write_text(f"{size} {solver.features[task]}\n")
        (folder / "solver.awk").write_text(solver.program())
        values = " ".join(f"-v {it.name}={{{it.name}}}" for it in solver.parameters)
        lines = [
            'directory = "in"\nsolutions = "best"\n[kind.synthetic]\ntasks = "*.txt"',
            'features = "SIZE N"',
            f'solver = "awk -f solver.awk -v seed={{seed}} {values}"',
            "score = 'Score = (\\S+)'\ngoal = \"max\"\nseconds = 60\n[kind.synthetic.params]",
            *(it.declaration() for it in solver.parameters),
        ]
        (folder / "runner.toml").write_text("\n".join(lines) + "\n")
        yield folder


@cache
def runner() -> Path:
    return find_runner()


def run(solver: Solver, *arguments: object) -> Measurement:
    with contest(solver) as folder:
        return measure([runner(), *arguments, "--json"], cwd=folder)


def tune(solver: Solver, runs: int, seed: int, *flags: str) -> Any:
    """The last line of JSON."""
    printed = run(solver, "tune", "--runs", runs, "--seed", seed, *flags).stdout
    tuned = json.loads(printed.splitlines()[-1])
    assert tuned["type"] == "tuned" and tuned["runs"] == runs, tuned
    return tuned


def runner_choice(solver: Solver, runs: int, seed: int, flags: tuple[str, ...] = ()) -> Choice:
    params = tune(solver, runs, seed, *flags)["params"]
    return lambda task: {
        it.name: it.evaluate(params[it.name], solver.features[task]) for it in solver.parameters
    }


def grouped_choice(solver: Solver, runs: int, seed: int) -> Choice:
    """A tuning for each third of the tasks, by N, with a third of the runs."""
    size = math.ceil(len(solver.sizes) / GROUPS)
    ranges = (f"--range={group * size}..{(group + 1) * size}" for group in range(GROUPS))
    choices = [runner_choice(solver, runs // GROUPS, seed, (it,)) for it in ranges]
    return lambda task: choices[task // size](task)


def default_choice(solver: Solver, *_: int) -> Choice:
    return lambda _: {it.name: it.value(0.5) for it in solver.parameters}


def optuna_choice(solver: Solver, runs: int, seed: int, tasks: int, prunes: bool) -> Choice:
    """TPE on the mean logarithm of the score. A crash counts as half the task's best score."""
    optuna = importlib.import_module("optuna")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rng, left, whole = random.Random(seed), runs, []

    def objective(trial: Any) -> float:
        nonlocal left
        setting = {}
        for it in solver.parameters:
            if it.is_choice:
                setting[it.name] = trial.suggest_categorical(it.name, it.choices())
                continue
            suggest = trial.suggest_int if it.is_whole else trial.suggest_float
            setting[it.name] = suggest(it.name, it.low, it.high, log=it.is_log)
        merits = []
        for task in rng.sample(range(tasks), tasks)[:left]:
            left -= 1
            score = solver.score(setting, task, rng) / solver.sizes[task]
            merits.append(math.log(score or 0.5))
            trial.report(merits[-1], task)
            if prunes and trial.should_prune():
                break
        if len(merits) == tasks:
            whole.append((statistics.mean(merits), setting))
        return statistics.mean(merits)

    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=seed),
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1) if prunes else None,
    )
    while left:
        study.optimize(objective, n_trials=1)
    best = max(whole, key=lambda trial: trial[0])[1]
    return lambda _: best


METHODS: dict[str, Callable[[Solver, int, int], Choice]] = {
    "defaults": default_choice,
    "runner": runner_choice,
    "runner-groups": grouped_choice,
    "runner-by": partial(runner_choice, flags=("--by=N",)),
    "optuna-5": partial(optuna_choice, tasks=5, prunes=False),
    "optuna-10": partial(optuna_choice, tasks=10, prunes=False),
    "optuna-pruned": partial(optuna_choice, tasks=20, prunes=True),
}


def measure_loss(families: list[str], methods: list[str], solvers: int, runs: int) -> None:
    def loss(family: str, method: str) -> str:
        made = ((make_solver(family, seed), seed) for seed in range(solvers))
        losses = [it.loss(METHODS[method](it, runs, seed)) for it, seed in made]
        print(family, method, *(f"{it:.2%}" for it in losses), file=sys.stderr, flush=True)
        return f"{statistics.mean(losses):.2%}"

    rows = [[family, *(loss(family, method) for method in methods)] for family in families]
    print(f"Score lost against the optimum: mean of {solvers} solvers, {runs} runs each\n")
    print_table(["Family", *methods], rows)


def measure_claims(tunings: int, runs: int) -> None:
    rows = []
    for family, count in [("idle", tunings), ("smooth", max(tunings // 10, 1))]:
        outcomes = [tune(make_solver(family, seed), runs, seed) for seed in range(count)]
        rows.append([family, runs, count, sum(outcome["gain_shown"] for outcome in outcomes)])
    print_table(["Family", "Runs", "Tunings", "Claims of a gain"], rows)


def measure_cpu(families: list[str]) -> None:
    """The search's part is what a tuning takes beyond a plain run of as many trials."""
    rows = []
    for family in families:
        solver = make_solver(family, 0)
        for runs in [1000, 20_000]:
            tuning = run(solver, "tune", "--runs", runs, "--seed", 0)
            best = [f"--set={name}={value}" for name, value in solver.optimum.items()]
            plain = run(solver, "--repeat", runs // len(solver.sizes), *best)
            times = [1000 * it.cpu_seconds / runs for it in (tuning, plain)]
            rows.append([family, runs, *times, round(tuning.peak_megabytes)])
    print_table(["Family", "Runs", "Tuning, ms a run", "Plain, ms a run", "Peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("figure", choices=["loss", "claims", "cpu"], help="see above")
    parser.add_argument(
        "--families", nargs="+", choices=FAMILIES, default=FAMILIES, help="the types of solver"
    )
    parser.add_argument(
        "--methods", nargs="+", choices=METHODS, default=list(METHODS), help="the tuners in `loss`"
    )
    parser.add_argument("--solvers", type=int, default=12, help="of each family, for `loss`")
    parser.add_argument("--tunings", type=int, default=200, help="for `claims`")
    parser.add_argument("--runs", type=int, default=1000, help="of a tuning, except for `cpu`")
    arguments = parser.parse_args()
    if arguments.figure == "loss":
        measure_loss(arguments.families, arguments.methods, arguments.solvers, arguments.runs)
    elif arguments.figure == "claims":
        measure_claims(arguments.tunings, arguments.runs)
    else:
        measure_cpu(arguments.families)


if __name__ == "__main__":
    main()
