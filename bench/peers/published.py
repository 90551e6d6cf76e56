"""Splits the published tables, which have words, gaps and keys, for trees.py.

lpc gets their lines as they are. The peers get them prepared as their users would: with the keys
dropped, the categories declared, dates as numbers, and NaN for a gap.
"""

import csv
import gzip
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

GAPS = {"", "NA", "?"}


@dataclass
class Source:
    name: str
    label: str  # a name, or "last" in a file with no header
    file: str = ""  # if it is not NAME.csv.gz
    regresses: bool = False
    keys: tuple[str, ...] = ()
    separator: str = ","
    test_file: str = ""
    dates: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()  # columns of whole numbers that are categories
    task: str = ""  # for lpc, which may take whole targets for classes

    @property
    def flags(self) -> list[str]:
        """Returns what lpc train is told, beside the label column."""
        told = {"task": self.task, "categorical": ",".join(self.categorical)}
        return [f"--{flag}={value}" for flag, value in told.items() if value]


SOURCES = [
    Source("abalone", "last", regresses=True, task="regress"),
    Source("adult", "last", file="adult.data.gz", test_file="adult.test.gz"),
    Source("bank_marketing", "y", separator=";"),
    Source("credit_g", "class"),
    Source("housing", "median_house_value", regresses=True),
    Source("penguins", "species"),
    Source("telco_churn", "Churn", keys=("customerID",)),
    Source("titanic", "Survived", keys=("PassengerId", "Name")),
]

AMAZON_CODES = ("RESOURCE", "MGR_ID", "ROLE_ROLLUP_1", "ROLE_ROLLUP_2", "ROLE_DEPTNAME", "ROLE_TITLE", "ROLE_FAMILY_DESC", "ROLE_FAMILY", "ROLE_CODE")

# These are only for reporting. Choose no default on them.
FRESH = [
    Source("airfoil", "sound_pressure", regresses=True),
    Source("amazon_access", "ACTION", categorical=AMAZON_CODES),
    Source("cmc", "Contraceptive_method_used"),
    Source("coil2000", "Purchase"),
    Source("coupon", "Y"),
    Source("credit_default", "default.payment.next.month"),
    Source("fiat500", "price", regresses=True),
    Source("hr_job_change", "target"),
    Source("king_county", "price", regresses=True, dates=("date",)),
    Source("maternal_health", "RiskLevel"),
    Source("online_shoppers", "Revenue"),
    Source("polish_bankruptcy", "class"),
    Source("qsar_biodeg", "class"),
    Source("sick", "Class"),
    Source("splice", "Class"),
    Source("students_dropout", "Target"),
    Source("wage", "wage", regresses=True),
    Source("wine_quality", "quality", regresses=True, task="regress"),
]


def split(source: Source, folder: Path, parts: int) -> tuple[list[str], list[str], list[str]]:
    """Returns the lines of any header, of the training rows and of the test rows.

    Without a published test set, one of so many parts is held out, by a fixed shuffle.
    """
    lines = read_lines(folder / (source.file or f"{source.name}.csv.gz"))
    header = [] if source.label == "last" else [lines.pop(0)]
    if source.test_file:
        return header, lines, read_lines(folder / source.test_file)
    held = set(np.random.default_rng(0).permutation(len(lines))[: len(lines) // parts].tolist())
    return header, [line for i, line in enumerate(lines) if i not in held], [line for i, line in enumerate(lines) if i in held]


def read_lines(path: Path) -> list[str]:
    return [line for line in gzip.decompress(path.read_bytes()).decode().splitlines() if line]


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def prepare(source: Source, header: list[str], lines: list[str]) -> tuple[NDArray[np.float64], NDArray[np.generic], list[int]]:
    """Returns the features, the labels, and which features are categories."""
    rows = [[cell.strip() for cell in row] for row in csv.reader(header + lines, delimiter=source.separator) if len(row) > 1]
    names = rows.pop(0) if header else [*map(str, range(len(rows[0]) - 1)), "last"]
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    labels = np.array([cell.removesuffix(".") for cell in columns.pop(source.label)])
    features: list[list[float]] = []
    categories = []
    for name, cells in columns.items():
        if name in source.keys:
            continue
        distinct = sorted(set(cells) - GAPS)
        values: dict[str, float]
        if name in source.dates:
            values = {cell: datetime.fromisoformat(cell).toordinal() for cell in distinct}
        elif name in source.categorical or not all(map(is_number, distinct)):
            values = {cell: i for i, cell in enumerate(distinct)}
            categories.append(len(features))
        else:
            values = {cell: float(cell) for cell in distinct}
        features.append([values.get(cell, np.nan) for cell in cells])
    return np.array(features).T, labels.astype("f8") if source.regresses else labels, categories
