"""Runs and times Faiss, SciPy and scikit-learn for faiss.go: one line of JSON in, one line out.

Raw arrays follow the request of "load" and the reply of "fetch".
"""

import contextlib
import ctypes
import importlib.metadata
import itertools
import json
import sys
import time

import faiss
import numpy as np

faiss.omp_set_num_threads(1)
requests, replies = sys.stdin.buffer, sys.stdout.buffer
arrays, indexes = {}, {}


def blas():
    """Describes the BLAS that Faiss is linked to."""
    module = next(m for name, m in sys.modules.items() if "._swigfaiss" in name)
    library = ctypes.CDLL(module.__file__)
    if hasattr(library, "openblas_get_config"):
        library.openblas_get_config.restype = ctypes.c_char_p
        return library.openblas_get_config().decode()
    return "MKL" if hasattr(library, "MKL_Get_Version") else "BLAS of unknown make"


def describe(_):
    linked, others = blas(), {}
    for name in "SciPy", "scikit-learn":
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            others[name] = importlib.metadata.version(name)
    return {"Version": f"{faiss.__version__} on {linked.split()[0]}",
            "Build": f"{faiss.get_compile_options().strip()}; {linked}",
            "Others": others}


def load(request):
    array = np.empty((request["Rows"], request["Cols"]), np.float32)
    if array.size:
        requests.readinto(array)
    arrays[request["Name"]] = array
    indexes.clear()
    return {}


def timed(request, work):
    # Faiss skips BLAS for fewer queries than the threshold.
    faiss.cvar.distance_compute_blas_threshold = 1 if request["Block"] else 2**31 - 1
    faiss.cvar.distance_compute_blas_query_bs = max(request["Block"], 1)
    start = time.process_time_ns()
    for _ in range(request["Times"]):
        work()
    return {"Took": time.process_time_ns() - start}


def build(request):
    kind = faiss.IndexFlatIP if request["InnerProduct"] else faiss.IndexFlatL2
    index = kind(arrays["points"].shape[1])
    index.add(arrays["points"])
    return index


def add(request):
    return timed(request, lambda: build(request))


def timed_search(request, work):
    """Times work on slices of the queries: all at once, or each alone."""
    rows, count = len(arrays["rows"]), request["Count"]
    # Filled now, so that the search pays for no page faults.
    arrays["sqDist"] = np.full((rows, request["K"]), 0, np.float32)
    arrays["index"] = np.full((rows, request["K"]), 0, np.int64)
    if not count:
        return timed(request, lambda: work(slice(None)))
    turns = itertools.cycle([slice(i, i + 1) for i in np.roll(range(rows), -request["First"]).tolist()])
    return timed(request, lambda: [work(next(turns)) for _ in range(count)])


def search(request):
    key = "flat", request["InnerProduct"]
    if key not in indexes:
        indexes[key] = build(request)
    index, rows, k = indexes[key], arrays["rows"], request["K"]
    return timed_search(request, lambda i: index.search(rows[i], k, D=arrays["sqDist"][i], I=arrays["index"][i]))


def kdtree(request):
    from scipy.spatial import cKDTree

    key = "tree", request["LeafSize"]
    if key not in indexes:
        indexes[key] = cKDTree(arrays["points"], request["LeafSize"])
    tree, rows, k = indexes[key], arrays["rows"].astype(np.float64), request["K"]
    distances = np.zeros((len(rows), k))

    def query(i):
        distances[i] = tree.query(rows[i], k)[0]

    reply = timed_search(request, query)
    arrays["sqDist"][:] = distances**2
    return reply


def pairwise(request):
    a, b = arrays["rows"], arrays["points"]
    out = arrays["sqDist"] = np.full((len(a), len(b)), 0, np.float32)
    arguments = a.shape[1], len(a), faiss.swig_ptr(a), len(b), faiss.swig_ptr(b), faiss.swig_ptr(out)
    return timed(request, lambda: faiss.pairwise_L2sqr(*arguments))


def cdist(request):
    from scipy.spatial import distance

    a, b = arrays["rows"].astype(np.float64), arrays["points"].astype(np.float64)
    out = np.full((len(a), len(b)), 0.0)
    reply = timed(request, lambda: distance.cdist(a, b, "sqeuclidean", out=out))
    arrays["sqDist"] = out.astype(np.float32)
    return reply


def kmeans(request):
    rows = arrays["rows"]

    def fit():
        means = faiss.Kmeans(rows.shape[1], request["K"], niter=request["Iterations"],
                             min_points_per_centroid=1, max_points_per_centroid=len(rows))
        means.train(rows)
        arrays["centers"] = means.centroids

    return timed(request, fit)


def sklearn(request):
    from sklearn.cluster import KMeans

    def fit():
        means = KMeans(request["K"], init=request["Name"], n_init=1,
                       max_iter=request["Iterations"], random_state=0)
        arrays[request["Name"]] = means.fit(arrays["rows"]).cluster_centers_

    return timed(request, fit)


def fetch(request):
    return {"Bytes": arrays[request["Name"]].nbytes}


operations = {f.__name__: f for f in (describe, load, add, search, kdtree, pairwise, cdist, kmeans, sklearn, fetch)}
while line := requests.readline():
    request = json.loads(line)
    replies.write(json.dumps(operations[request["Op"]](request)).encode() + b"\n")
    if request["Op"] == "fetch":
        replies.write(arrays[request["Name"]].tobytes())
    replies.flush()
