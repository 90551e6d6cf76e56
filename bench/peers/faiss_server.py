"""Runs and times Faiss for faiss.go: one line of JSON in, one line out.

Raw arrays follow the request of "load" and the reply of "fetch".
"""

import ctypes
import json
import sys
import time

import faiss
import numpy as np

faiss.omp_set_num_threads(1)
requests, replies = sys.stdin.buffer, sys.stdout.buffer
arrays = {}


def blas():
    """Describes the BLAS that Faiss is linked to."""
    module = next(m for name, m in sys.modules.items() if "._swigfaiss" in name)
    library = ctypes.CDLL(module.__file__)
    if hasattr(library, "openblas_get_config"):
        library.openblas_get_config.restype = ctypes.c_char_p
        return library.openblas_get_config().decode()
    return "MKL" if hasattr(library, "MKL_Get_Version") else "BLAS of unknown make"


def describe(_):
    linked = blas()
    return {"Version": f"{faiss.__version__} on {linked.split()[0]}",
            "Build": f"{faiss.get_compile_options().strip()}; {linked}"}


def load(request):
    array = np.empty((request["Rows"], request["Cols"]), np.float32)
    requests.readinto(array)
    arrays[request["Name"]] = array
    arrays.pop("flat", None)
    return {}


def timed(request, work):
    # Faiss skips BLAS for fewer queries than the threshold.
    faiss.cvar.distance_compute_blas_threshold = 1 if request["Block"] else 2**31 - 1
    faiss.cvar.distance_compute_blas_query_bs = max(request["Block"], 1)
    start = time.process_time_ns()
    for _ in range(request["Times"]):
        work()
    return {"Took": time.process_time_ns() - start}


def build():
    index = faiss.IndexFlatL2(arrays["points"].shape[1])
    index.add(arrays["points"])
    return index


def add(request):
    return timed(request, build)


def search(request):
    points, rows, k = arrays["points"], arrays["rows"], request["K"]
    if "flat" not in arrays:
        arrays["flat"] = build()
    index = arrays["flat"]
    # Filled now, so that the search pays for no page faults.
    arrays["sqDist"] = np.full((len(rows), k), 0, np.float32)
    arrays["index"] = np.full((len(rows), k), 0, np.int64)
    return timed(request, lambda: index.search(rows, k, D=arrays["sqDist"], I=arrays["index"]))


def kmeans(request):
    rows = arrays["rows"]

    def fit():
        means = faiss.Kmeans(rows.shape[1], request["K"], niter=request["Iterations"],
                             min_points_per_centroid=1, max_points_per_centroid=len(rows))
        means.train(rows)
        arrays["centers"] = means.centroids

    return timed(request, fit)


def fetch(request):
    return {"Bytes": arrays[request["Name"]].nbytes}


operations = {f.__name__: f for f in (describe, load, add, search, kmeans, fetch)}
while line := requests.readline():
    request = json.loads(line)
    replies.write(json.dumps(operations[request["Op"]](request)).encode() + b"\n")
    if request["Op"] == "fetch":
        replies.write(arrays[request["Name"]].tobytes())
    replies.flush()
