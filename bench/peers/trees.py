"""Measures lpc beside LightGBM and CatBoost, and draws error against the time of a prediction.

    micromamba create -p DIR -c conda-forge lightgbm catboost matplotlib
    LPC_DATA=/path/to/data DIR/bin/python bench/peers/trees.py --plot docs/lightgbm.svg

It prints Markdown tables for four groups of data: numeric (numeric/*.npz and letter/*.csv),
published (tables/*.gz), fresh (fresh/*.csv.gz) and large (a million generated rows). No default
was chosen on the fresh tables, which it scores by log loss or RMSE. CatBoost, which is slow, runs
only on the published and fresh tables. The sides take turns, one thing at a time, and need idle
cores. For the fresh tables alone, without CatBoost, add

    --groups fresh --peers LightGBM --one-core
"""

import argparse
import csv
import json
import math
import os
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean, mean

import lightgbm
import numpy as np
from matplotlib import pyplot, ticker
from numpy.typing import NDArray

import published

Array = NDArray[np.generic]
GROUPS = ("numeric", "published", "fresh", "large")
CLASSES = "Error, %"
TARGETS = "RMSE over deviation"
PUBLISHED = "Table as published"
FRESH = "New table: log loss, or RMSE over deviation"
LARGE = "A million rows: error in %, or RMSE over deviation"
LEAST_PROBABILITY = 1e-7  # either side's are raised to this in the log loss; float32 holds no less beside 1
TIMED_ROWS = 20000  # the test rows are repeated to this many, to time a prediction


@dataclass
class Table:
    name: str
    heading: str  # of the results that it belongs to
    x: Array
    y: Array
    test_x: Array
    test_y: Array
    categories: list[int] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for lpc train
    # For a published table: its label column, and the lines of its header, training rows and test rows.
    label: str = ""
    lines: tuple[list[str], list[str], list[str]] | None = None

    @property
    def regresses(self) -> bool:
        return self.y.dtype.kind == "f"

    @property
    def counts_mistakes(self) -> bool:
        return not self.regresses and self.heading != FRESH

    def relative(self, rmse: float) -> float:
        return rmse / float(self.test_y.astype("f8").std())

    def log_loss(self, labels: list[str], probabilities: NDArray[np.float64]) -> float:
        """Scores a probability of each label for each test row."""
        is_true = self.test_y[:, None] == np.array(labels)
        if not is_true.any(0).all():
            raise ValueError(f"{self.name}: some of the classes {labels} are not among the test rows")
        return float(-np.log(np.maximum((probabilities * is_true).sum(1), LEAST_PROBABILITY)).mean())

    def error(self, scores: NDArray[np.float64]) -> float:
        """Scores a peer's targets, or its probabilities: of each class in order, or of the second of two."""
        if self.regresses:
            return self.relative(math.sqrt(np.mean((scores - self.test_y.astype("f8")) ** 2)))
        labels = np.unique(self.y)
        probabilities = scores if scores.ndim == 2 else np.column_stack([1 - scores, scores])
        if self.counts_mistakes:
            return 100 * float(np.mean(labels[probabilities.argmax(1)] != self.test_y))
        return self.log_loss(labels.tolist(), probabilities)

    def save(self, work: Path) -> list[Path]:
        """Writes the rows to train on, to test on and to time, and returns their files."""
        if self.lines:
            header, train, test = self.lines
            rows = test[-len(self.test_y) :]
            paths = [work / name for name in ("train.csv", "test.csv", "timed.csv")]
            for path, lines in zip(paths, (train, test, rows * (TIMED_ROWS // len(rows))), strict=True):
                path.write_text("\n".join(header + lines) + "\n")
            return paths
        np.savez(work / "train.npz", X=self.x, y=self.y)
        np.savez(work / "test.npz", X=self.test_x, y=self.test_y)
        np.save(work / "timed.npy", np.resize(self.test_x, (TIMED_ROWS, self.x.shape[1])))
        return [work / "train.npz", work / "test.npz", work / "timed.npy"]


@dataclass
class Result:
    """The error is the percentage of mistakes, the log loss, or the RMSE over the deviation of the test targets."""

    error: float
    cpu_seconds: float
    micros: float
    speedup: float = 1  # of training on two cores; NaN if that was skipped
    one_mistake: float = 0  # what one wrong label adds to the error


Pairs = dict[str, tuple[Result, Result]]  # ours and a peer's, by the name of the table


def read_tables(folder: Path, groups: list[str], pattern: str) -> Iterator[Table]:
    """Yields those of the groups whose names match."""
    if "numeric" in groups:
        for path in sorted(folder.glob("numeric/*.npz")):
            if re.search(pattern, path.stem):
                arrays = np.load(path)
                yield numeric_table(path.stem, *(arrays[key] for key in ("X_train", "y_train", "X_test", "y_test")))
        if re.search(pattern, "letter"):
            train, test = (np.loadtxt(folder / f"letter/{part}.csv", str, delimiter=",") for part in ("train", "test"))
            yield numeric_table("letter", train[:, 1:].astype("f4"), train[:, 0], test[:, 1:].astype("f4"), test[:, 0])
    if "published" in groups:
        yield from (text_table(s, PUBLISHED, folder / "tables", parts=5) for s in published.SOURCES if re.search(pattern, s.name))
    if "fresh" in groups:
        yield from (text_table(s, FRESH, folder / "fresh", parts=3) for s in published.FRESH if re.search(pattern, s.name))
    if "large" in groups:
        yield from (table for table in large_tables() if re.search(pattern, table.name))


def numeric_table(name: str, x: Array, y: Array, test_x: Array, test_y: Array) -> Table:
    table = Table(name, CLASSES, x, y, test_x, test_y)
    if table.regresses:
        table.heading, table.flags = TARGETS, ["--task=regress"]
    return table


def large_tables(n: int = 1_000_000, tests: int = 200_000) -> Iterator[Table]:
    """Yields two classes and a regression, from one function of 12 normal columns among 20.

    The target is the function plus noise. The class is its sign, flipped in one row of 20.
    """
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n + tests, 20), np.float32)
    c = x.T
    curves = np.sin(2 * c[0]) + 0.5 * (c[1] ** 2 - 1) + 0.5 * np.sign(c[2] - 0.5)
    interactions = 0.7 * c[3] * c[4] + np.tanh(c[5]) * np.abs(c[6]) + np.maximum(c[7], c[8]) - 0.4
    target = curves + interactions + 0.5 * c[9] - 0.3 * c[10] + 0.1 * c[11] + rng.standard_normal(len(x))
    classes = ((target > 0) ^ (rng.random(len(x)) < 0.05)).astype("i8")
    yield Table("million", LARGE, x[:n], classes[:n], x[n:], classes[n:])
    yield Table("millionreg", LARGE, x[:n], target[:n], x[n:], target[n:], flags=["--task=regress"])


def text_table(source: published.Source, heading: str, folder: Path, parts: int) -> Table:
    header, train, test = published.split(source, folder, parts)
    x, y, categories = published.prepare(source, header, train + test)
    n = len(train)
    return Table(source.name, heading, x[:n], y[:n], x[n:], y[n:], categories, source.flags, source.label, (header, train, test))


class Refused(Exception):
    """Holds the message with which lpc failed."""


def run(cores: int, *command: str | Path) -> tuple[subprocess.CompletedProcess[str], float, float]:
    """Returns a command's output, and its wall and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, env=os.environ | {"GOMAXPROCS": str(cores)}, capture_output=True, text=True, check=False)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise Refused(done.stderr.strip())
    return done, wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ours(table: Table, seed: int, lpc: Path, work: Path, two_cores: bool) -> Result:
    model = work / "model.lpc"
    train_file, test_file, timed_file = table.save(work)
    labels = [f"--label-column={table.label}"] if table.label else []
    train: list[str | Path] = [lpc, "train", train_file, f"--seed={seed}", "-o", model, *labels, *table.flags]
    _, alone, cpu = run(1, *train)
    speedup = alone / run(2, *train)[1] if two_cores else math.nan
    if table.regresses or table.counts_mistakes:
        scores = json.loads(run(1, lpc, "eval", model, test_file, "--json", *labels)[0].stdout)
        error = table.relative(scores["rmse"]) if table.regresses else 100 * scores["error"]
    else:
        header, *rows = csv.reader(run(1, lpc, "predict", model, test_file, "--probabilities", *labels)[0].stdout.splitlines())
        classes = [name.removeprefix("p(").removesuffix(")") for name in header[1:]]
        error = table.log_loss(classes, np.array([row[1:] for row in rows], "f8"))
    log = run(1, lpc, "predict", model, timed_file, *labels)[0].stderr
    return Result(error, cpu, float(re.findall(r"([\d.]+) µs a row", log)[0]), speedup, 100 / len(table.test_y) if table.counts_mistakes else 0)


def with_lightgbm(table: Table, seed: int) -> Result:
    """Stops 50 rounds after the best on a held-out fifth, and then refits on all the rows.

    On a large table it runs its defaults, which are 100 rounds.
    """
    settings: dict[str, str | float] = {"num_threads": 1, "seed": seed, "verbose": -1}
    labels, classes = np.unique(table.y, return_inverse=True)
    y = table.y if table.regresses else classes
    if table.regresses:
        settings["objective"] = "regression"
    elif len(labels) == 2:
        settings["objective"] = "binary"
    else:
        settings |= {"objective": "multiclass", "num_class": len(labels)}

    start = time.process_time()
    rounds = 100
    if table.heading != LARGE:
        settings |= {"learning_rate": 0.05, "feature_fraction": 0.8}
        held, kept = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) // 5])
        most = lightgbm.Dataset(table.x[kept], y[kept], categorical_feature=table.categories)
        rest = lightgbm.Dataset(table.x[held], y[held], reference=most)
        rounds = lightgbm.train(settings, most, 5000, [rest], callbacks=[lightgbm.early_stopping(50, verbose=False)]).best_iteration
    model = lightgbm.train(settings, lightgbm.Dataset(table.x, y, categorical_feature=table.categories), rounds)
    return judge(table, time.process_time() - start, lambda: model.predict(table.test_x, num_threads=1))


def with_catboost(table: Table, seed: int) -> Result:
    """Runs its defaults. It takes NaN among numbers, but not among categories, where a gap becomes one more."""
    import catboost  # here, so that a run without it need not install it

    def pool(x: Array, y: Array | None = None) -> object:
        cells = x.astype(object)
        cells[:, table.categories] = np.nan_to_num(x[:, table.categories], nan=-1).astype(int)
        return catboost.Pool(cells, y, cat_features=table.categories, thread_count=1)

    train = pool(table.x, table.y if table.regresses else np.unique(table.y, return_inverse=True)[1])
    test = pool(table.test_x)
    kind = catboost.CatBoostRegressor if table.regresses else catboost.CatBoostClassifier
    start = time.process_time()
    model = kind(thread_count=1, random_seed=seed, verbose=False, allow_writing_files=False).fit(train)
    predict = model.predict if table.regresses else model.predict_proba
    return judge(table, time.process_time() - start, lambda: predict(test, thread_count=1))


PEERS = {"LightGBM": with_lightgbm, "CatBoost": with_catboost}


def judge(table: Table, cpu_seconds: float, predict: Callable[[], object]) -> Result:
    """Times and scores a peer's predictions for the test rows."""
    start = time.process_time()
    scores = np.asarray(predict(), np.float64)
    micros = (time.process_time() - start) * 1e6 / len(scores)
    return Result(table.error(scores), cpu_seconds, micros)


def average(results: list[Result]) -> Result:
    return Result(*map(mean, zip(*(vars(r).values() for r in results), strict=True)))


def error_ratio(a: Result, b: Result) -> float:
    """Where a side makes no mistake at all, each is charged one more, so that the ratio means something."""
    extra = 0 if a.error and b.error else a.one_mistake
    return (a.error + extra) / (b.error + extra)


def print_table(heading: str, peer: str, pairs: Pairs, two_cores: bool) -> None:
    rows = [[heading, "Ours", peer, "Ratio", "Training, CPU s", "Prediction, µs", "Two cores"], ["---"] * 7]
    for name, (a, b) in pairs.items():
        digits = 2 if a.one_mistake else 3
        ratio = f"**{error_ratio(a, b):.2f}**" if a.error > b.error else f"{error_ratio(a, b):.2f}"
        times = f"{a.cpu_seconds:.1f} / {b.cpu_seconds:.1f}", f"{a.micros:.2f} / {b.micros:.{1 if b.micros >= 10 else 2}f}", f"{a.speedup:.2f}"
        rows.append([name, f"{a.error:.{digits}f}", f"{b.error:.{digits}f}", ratio, *times])

    def mean_ratio(name: str) -> float:
        return geometric_mean(getattr(a, name) / getattr(b, name) for a, b in pairs.values())

    error = geometric_mean(error_ratio(a, b) for a, b in pairs.values())
    speedup = f"{mean_ratio('speedup'):.2f}" if two_cores else ""
    micros = mean_ratio("micros")
    prediction = f"1 / {1 / micros:.0f}" if micros < 0.1 else f"{micros:.2f}"
    rows.append(["Geometric mean", "", "", f"{error:.3f}", f"{mean_ratio('cpu_seconds'):.2f}", prediction, speedup])
    for row in rows:
        print("|", " | ".join(row if two_cores else row[:-1]), "|")
    print()


def draw(path: Path, groups: dict[str, Pairs]) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure, panels = pyplot.subplots(1, len(groups), figsize=(10, 4.6), layout="constrained", squeeze=False)
    for axes, (heading, pairs) in zip(panels[0], groups.items(), strict=True):
        for name, (a, b) in pairs.items():
            axes.loglog([a.micros, b.micros], [a.error, b.error], color="#bbbbbb", linewidth=0.8, zorder=1)
            axes.annotate(name, (b.micros, b.error), (5, -2), textcoords="offset points", fontsize=8)
        for side, (label, color, marker) in enumerate([("localcode", "#0072b2", "o"), ("LightGBM", "#d55e00", "s")]):
            axes.scatter([p[side].micros for p in pairs.values()], [p[side].error for p in pairs.values()], 22, color, marker=marker, label=label)
        axes.set(xlabel="Prediction, µs a row", ylabel=heading, xmargin=0.2)
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--plot", type=Path, default=Path("lightgbm.svg"), help="file to draw in")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--run", default="", metavar="REGEXP", help="measure only the tables that match")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS, help="measure only these")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS), help="measure beside only these")
    parser.add_argument("--baseline", type=Path, metavar="LPC", help="another build of the command, to measure as a peer")
    parser.add_argument("--one-core", action="store_true", help="skip the second training, on two cores")
    parser.add_argument("--lpc", type=Path, help="command to measure, in place of a build of this tree")
    args = parser.parse_args()
    if "LPC_DATA" not in os.environ and set(args.groups) != {"large"}:
        parser.error("set LPC_DATA to the folder of the data sets")

    groups: dict[tuple[str, str], Pairs] = {}  # by heading and peer
    refusals = []
    with tempfile.TemporaryDirectory() as work:
        lpc = args.lpc.resolve() if args.lpc else Path(work, "lpc")
        if not args.lpc:
            subprocess.run(["go", "build", "-o", lpc, "./cmd/lpc"], cwd=Path(__file__).resolve().parents[2], check=True)
        sides: dict[str, Callable[[Table, int], Result]] = {peer: PEERS[peer] for peer in args.peers}
        sides["Ours"] = partial(ours, lpc=lpc, work=Path(work), two_cores=not args.one_core)
        if args.baseline:
            sides["Baseline"] = partial(ours, lpc=args.baseline.resolve(), work=Path(work), two_cores=False)
        for table in read_tables(Path(os.environ.get("LPC_DATA", "")), args.groups, args.run):
            peers = [name for name in sides if name != "Ours" and (name != "CatBoost" or table.lines)]
            try:
                turns = [{name: sides[name](table, seed) for name in ("Ours", *peers)} for seed in range(args.seeds)]
            except Refused as message:
                refusals.append(f"{table.name} is left out, since lpc failed:\n{message}")
                continue
            for peer in peers:
                groups.setdefault((table.heading, peer), {})[table.name] = average([t["Ours"] for t in turns]), average([t[peer] for t in turns])
    print(", ".join(f"{peer} {import_module(peer.lower()).__version__}" for peer in args.peers), end="\n\n")
    for (heading, peer), pairs in sorted(groups.items()):
        print_table(heading, peer, pairs, not args.one_core)
    if numeric := {heading: groups[heading, "LightGBM"] for heading in (CLASSES, TARGETS) if (heading, "LightGBM") in groups}:
        draw(args.plot, numeric)
    if refusals or not groups:
        raise SystemExit("\n".join(refusals) or "no table matches")


if __name__ == "__main__":
    main()
