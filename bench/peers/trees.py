"""Measures lpc beside LightGBM, and draws error against the time of a prediction.

    micromamba create -p DIR -c conda-forge lightgbm matplotlib
    LPC_DATA=/path/to/data DIR/bin/python bench/peers/trees.py --plot docs/lightgbm.svg

It reads numeric/*.npz, letter/*.csv and tables/*.gz, and prints Markdown tables. The sides
take turns, one thing at a time. It needs two idle cores and about eight minutes.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, mean

import lightgbm
import numpy as np
from matplotlib import pyplot, ticker
from numpy.typing import NDArray

import published

Array = NDArray[np.generic]
PUBLISHED = "Table as published"
TIMED_ROWS = 20000  # the test rows are repeated to this many, to time a prediction


@dataclass
class Table:
    name: str
    x: Array
    y: Array
    test_x: Array
    test_y: Array
    categories: list[int] = field(default_factory=list)
    # For a published table: its label column, and the lines of its header, training rows and test rows.
    label: str = ""
    lines: tuple[list[str], list[str], list[str]] | None = None

    @property
    def regresses(self) -> bool:
        return self.y.dtype.kind == "f"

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
    """The error is in percent, or else the RMSE over the deviation of the test targets."""

    error: float
    cpu_seconds: float
    micros: float
    speedup: float = 1
    one_mistake: float = 0  # what one wrong label adds to the error


def read_tables(folder: Path) -> list[Table]:
    tables = []
    for path in sorted(folder.glob("numeric/*.npz")):
        arrays = np.load(path)
        tables.append(Table(path.stem, *(arrays[key] for key in ("X_train", "y_train", "X_test", "y_test"))))
    train, test = (np.loadtxt(folder / f"letter/{part}.csv", str, delimiter=",") for part in ("train", "test"))
    tables.append(Table("letter", train[:, 1:].astype("f4"), train[:, 0], test[:, 1:].astype("f4"), test[:, 0]))
    return tables + [published_table(source, *published.split(source, folder / "tables")) for source in published.SOURCES]


def published_table(source: published.Source, header: list[str], train: list[str], test: list[str]) -> Table:
    x, y, categories = published.prepare(source, header, train + test)
    n = len(train)
    return Table(source.name, x[:n], y[:n], x[n:], y[n:], categories, source.label, (header, train, test))


def run(cores: int, *command: str | Path) -> tuple[subprocess.CompletedProcess[str], float, float]:
    """Returns a command's output, and its wall and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, env=os.environ | {"GOMAXPROCS": str(cores)}, capture_output=True, text=True, check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return done, wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ours(table: Table, seed: int, work: Path) -> Result:
    lpc, model = work / "lpc", work / "model.lpc"
    train_file, test_file, timed_file = table.save(work)
    labels = [f"--label-column={table.label}"] if table.label else []
    task = ["--task=regress"] if table.regresses else []
    train: list[str | Path] = [lpc, "train", train_file, f"--seed={seed}", "-o", model, *labels, *task]
    _, alone, cpu = run(1, *train)
    _, paired, _ = run(2, *train)
    scores = json.loads(run(1, lpc, "eval", model, test_file, "--json", *labels)[0].stdout)
    error = scores["rmse"] / table.test_y.astype("f8").std() if table.regresses else 100 * scores["error"]
    log = run(1, lpc, "predict", model, timed_file, *labels)[0].stderr
    return Result(error, cpu, float(re.findall(r"([\d.]+) µs a row", log)[0]), alone / paired, 0 if table.regresses else 100 / len(table.test_y))


def theirs(table: Table, seed: int) -> Result:
    """Stops 50 rounds after the best on a held-out fifth, and then refits on all the rows."""
    settings: dict[str, str | float] = {"learning_rate": 0.05, "feature_fraction": 0.8, "num_threads": 1, "seed": seed, "verbose": -1}
    labels, classes = np.unique(table.y, return_inverse=True)
    y = table.y if table.regresses else classes
    if table.regresses:
        settings["objective"] = "regression"
    elif len(labels) == 2:
        settings["objective"] = "binary"
    else:
        settings |= {"objective": "multiclass", "num_class": len(labels)}

    start = time.process_time()
    held, kept = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) // 5])
    most = lightgbm.Dataset(table.x[kept], y[kept], categorical_feature=table.categories)
    trial = lightgbm.train(
        settings, most, 5000, [lightgbm.Dataset(table.x[held], y[held], reference=most)], callbacks=[lightgbm.early_stopping(50, verbose=False)]
    )
    model = lightgbm.train(settings, lightgbm.Dataset(table.x, y, categorical_feature=table.categories), trial.best_iteration)
    fitted = time.process_time()
    scores = np.asarray(model.predict(table.test_x, num_threads=1))
    micros = (time.process_time() - fitted) * 1e6 / len(scores)

    if table.regresses:
        truth = table.test_y.astype("f8")
        error = np.sqrt(np.mean((scores - truth) ** 2)) / truth.std()
    else:
        error = 100 * np.mean(labels[scores.argmax(1) if scores.ndim == 2 else (scores > 0.5).astype(int)] != table.test_y)
    return Result(float(error), fitted - start, micros)


def average(results: list[Result]) -> Result:
    return Result(*map(mean, zip(*(vars(r).values() for r in results), strict=True)))


def error_ratio(a: Result, b: Result) -> float:
    """Where a side makes no mistake at all, each is charged one more, so that the ratio means something."""
    extra = 0 if a.error and b.error else a.one_mistake
    return (a.error + extra) / (b.error + extra)


def print_table(heading: str, pairs: dict[str, tuple[Result, Result]]) -> None:
    print(f"| {heading} | Ours | LightGBM | Ratio | Training, CPU s | Prediction, µs | Two cores |\n" + "|---" * 7 + "|")
    for name, (a, b) in pairs.items():
        digits = 2 if a.one_mistake else 3
        ratio = f"**{error_ratio(a, b):.2f}**" if a.error > b.error else f"{error_ratio(a, b):.2f}"
        print(
            f"| {name} | {a.error:.{digits}f} | {b.error:.{digits}f} | {ratio} | {a.cpu_seconds:.1f} / {b.cpu_seconds:.1f} "
            f"| {a.micros:.2f} / {b.micros:.1f} | {a.speedup:.2f} |"
        )
    error = geometric_mean(error_ratio(a, b) for a, b in pairs.values())
    cpu, micros, speedup = (geometric_mean(getattr(a, name) / getattr(b, name) for a, b in pairs.values()) for name in ("cpu_seconds", "micros", "speedup"))
    print(f"| Geometric mean | | | {error:.3f} | {cpu:.2f} | 1 / {1 / micros:.0f} | {speedup:.2f} |\n")


def draw(path: Path, groups: dict[str, dict[str, tuple[Result, Result]]]) -> None:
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
    args = parser.parse_args()
    if "LPC_DATA" not in os.environ:
        parser.error("set LPC_DATA to the folder of the data sets")

    groups: dict[str, dict[str, tuple[Result, Result]]] = {}
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(["go", "build", "-o", Path(work, "lpc"), "./cmd/lpc"], cwd=Path(__file__).resolve().parents[2], check=True)
        for table in read_tables(Path(os.environ["LPC_DATA"])):
            if re.search(args.run, table.name):
                a, b = zip(*((ours(table, seed, Path(work)), theirs(table, seed)) for seed in range(args.seeds)), strict=True)
                heading = PUBLISHED if table.lines else "RMSE over deviation" if table.regresses else "Error, %"
                groups.setdefault(heading, {})[table.name] = average(list(a)), average(list(b))
    groups = dict(sorted(groups.items()))
    print(f"LightGBM {lightgbm.__version__}\n")
    for heading, pairs in groups.items():
        print_table(heading, pairs)
    groups.pop(PUBLISHED, None)
    if groups:
        draw(args.plot, groups)


if __name__ == "__main__":
    main()
