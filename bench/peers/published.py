"""Splits the published tables, which have words, gaps and keys, for trees.py.

lpc gets their lines as they are. LightGBM gets them prepared as its users would: with the keys
dropped, the categories declared, and NaN for a gap.
"""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

GAPS = {"", "NA", "?"}


@dataclass
class Source:
    name: str
    file: str
    label: str  # a name, or "last" in a file with no header
    regresses: bool = False
    keys: tuple[str, ...] = ()
    separator: str = ","
    test_file: str = ""


SOURCES = [
    Source("abalone", "abalone.csv.gz", "last", regresses=True),
    Source("adult", "adult.data.gz", "last", test_file="adult.test.gz"),
    Source("bank_marketing", "bank_marketing.csv.gz", "y", separator=";"),
    Source("credit_g", "credit_g.csv.gz", "class"),
    Source("housing", "housing.csv.gz", "median_house_value", regresses=True),
    Source("penguins", "penguins.csv.gz", "species"),
    Source("telco_churn", "telco_churn.csv.gz", "Churn", keys=("customerID",)),
    Source("titanic", "titanic.csv.gz", "Survived", keys=("PassengerId", "Name")),
]


def split(source: Source, folder: Path) -> tuple[list[str], list[str], list[str]]:
    """Returns the lines of any header, of the training rows and of the test rows.

    Without a published test set, a fixed random fifth is held out.
    """
    lines = read_lines(folder / source.file)
    header = [] if source.label == "last" else [lines.pop(0)]
    if source.test_file:
        return header, lines, read_lines(folder / source.test_file)
    held = set(np.random.default_rng(0).permutation(len(lines))[: len(lines) // 5].tolist())
    return header, [line for i, line in enumerate(lines) if i not in held], [line for i, line in enumerate(lines) if i in held]


def read_lines(path: Path) -> list[str]:
    return [line for line in gzip.decompress(path.read_bytes()).decode().splitlines() if line]


def prepare(source: Source, header: list[str], lines: list[str]) -> tuple[NDArray[np.float64], NDArray[np.generic], list[int]]:
    """Returns the features, the labels, and which features are categories."""
    rows = [[cell.strip() for cell in row] for row in csv.reader(header + lines, delimiter=source.separator) if len(row) > 1]
    names = rows.pop(0) if header else [*map(str, range(len(rows[0]) - 1)), "last"]
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    labels = np.array([cell.removesuffix(".") for cell in columns.pop(source.label)])
    features: list[list[float]] = []
    categories = []
    for cells in (cells for name, cells in columns.items() if name not in source.keys):
        try:
            values = {cell: float(cell) for cell in set(cells) - GAPS}
        except ValueError:
            values = {cell: i for i, cell in enumerate(sorted(set(cells) - GAPS))}
            categories.append(len(features))
        features.append([values.get(cell, np.nan) for cell in cells])
    return np.array(features).T, labels.astype("f8") if source.regresses else labels, categories
