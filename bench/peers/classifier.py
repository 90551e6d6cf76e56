"""Measures lpc's classifier, and scikit-learn's RBF SVM beside it on MNIST.

    go build -o /tmp/lpc ./cmd/lpc
    LPC_DATA=/path/to/data python3 bench/peers/classifier.py /tmp/lpc

Everything runs on one core, one thing at a time. It takes about 15 minutes.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from statistics import mean, median

os.environ.update(GOMAXPROCS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
LPC = os.path.abspath(sys.argv[1])
os.chdir(os.environ["LPC_DATA"])

MNIST = "mnist/{0}-images-idx3-ubyte.gz --labels mnist/{0}-labels-idx1-ubyte.gz"
SETS = {
    "USPS": ("usps/zip.{} --label-column first", "train.gz", "test.gz"),
    "Letter": ("letter/{}.csv --label-column first", "train", "test"),
    "Pendigits": ("pendigits/pendigits.{} --label-column last", "tra", "tes"),
    "MNIST": (MNIST, "train", "t10k"),
}


def ours(name, flags):
    """Prints a row of the table, and returns seconds to train and µs to predict."""
    data, train, test = SETS[name]
    errors, seconds, micros, peaks = [], [], [], []
    for seed in range(3):
        with tempfile.NamedTemporaryFile() as model:
            start = time.perf_counter()
            child = subprocess.Popen(
                [LPC, "train", *data.format(train).split(), *flags, f"--seed={seed}", "-o", model.name],
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                sys.exit(f"lpc train failed on {name}")
            seconds.append(time.perf_counter() - start)
            peaks.append(usage.ru_maxrss * 1024 / 1e6)
            done = subprocess.run([LPC, "eval", model.name, *data.format(test).split(), "--json"],
                                  capture_output=True, text=True, check=True)
        errors.append(100 * json.loads(done.stdout)["error"])
        micros.append(float(re.search(r"([\d.]+) µs a row", done.stderr)[1]))
    each = ", ".join(f"{e:.2f}" for e in errors)
    print(f"| {name} | {' '.join(flags) or 'no flags'} | {mean(errors):.2f}% ({each}) "
          f"| {median(seconds):.1f} | {median(micros):.1f} | {max(peaks):.0f} |", flush=True)
    return median(seconds), median(micros)


def theirs():
    """Does the same for SVC(C=10) on MNIST, with the paper's preprocessing."""
    # Imported late, so that the children above start from a small process.
    import numpy as np
    from sklearn.svm import SVC

    def load(part):
        images, _, labels = MNIST.format(part).split()
        x = np.frombuffer(gzip.open(images).read(), np.uint8, offset=16).reshape(-1, 784)
        x = x - x.mean(axis=1, keepdims=True)
        return x / np.linalg.norm(x, axis=1, keepdims=True), np.frombuffer(gzip.open(labels).read(), np.uint8, offset=8)

    (x, y), (test_x, test_y) = load("train"), load("t10k")
    start = time.perf_counter()
    svc = SVC(C=10).fit(x, y)
    fitted = time.perf_counter()
    error = 100 * np.mean(svc.predict(test_x) != test_y)
    seconds, micros = fitted - start, (time.perf_counter() - fitted) * 1e6 / len(test_y)
    print(f"| MNIST | SVC(C=10) | {error:.2f}% | {seconds:.0f} | {micros:.0f} | |")
    return seconds, micros


print("| Data | Recipe | Test error | Training, s | Prediction, µs a row | Peak, MB |\n|---|---|---|---|---|---|")
for name in ("Letter", "Pendigits", "USPS"):
    ours(name, [])
ours("USPS", ["--paper"])
results = {"no flags": ours("MNIST", []), "--paper": ours("MNIST", ["--paper"])}
svc_seconds, svc_micros = theirs()
for recipe, (seconds, micros) in results.items():
    print(f"{recipe}: trains {svc_seconds / seconds:.0f} and predicts {svc_micros / micros:.0f} times as fast as SVC")
