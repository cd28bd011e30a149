"""Time kq.SVM beside scikit-learn's default SVC, and print a Markdown table.

    python benchmarks/svm.py            ratios beside SVC, and the refits that a widget makes
    python benchmarks/svm.py --large    time and peak memory at ten times the size (minutes)

Every figure is CPU time on one thread, the best of several runs, on standardised data.
"""

import argparse
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from sklearn.datasets import make_moons
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import kqlib as kq

Sample = tuple[np.ndarray, np.ndarray]


def moons(n: int) -> Sample:
    X, y = make_moons(n, noise=0.3, random_state=0)
    return scale(X), y


def clouds(n: int, d: int = 107) -> Sample:
    """Two round Gaussian clouds with centres 2 apart, so that 16% lie on the wrong side."""
    y = np.where(np.arange(n) % 2, 1, -1)
    return scale(np.random.default_rng(0).normal(size=(n, d)) + y[:, None] / np.sqrt(d)), y


def cancer(n: int) -> Sample:
    """All 30 features. Past its 569 points, they come again with a little noise."""
    data = kq.data.breast_cancer(all_features=True)
    rows = np.arange(n) % len(data.y)
    X = scale(data.X)[rows]
    X[len(data.y) :] += np.random.default_rng(0).normal(0, 0.3, X[len(data.y) :].shape)
    return X, data.y[rows]


def gaussian(d: int) -> kq.Gaussian:
    """SVC's default width on standardised data: gamma = 1/d."""
    return kq.Gaussian(np.sqrt(d / 2))


LINEAR, CUBIC = {"kernel": "linear"}, {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 1}
JOBS = [  # name, data, points, our kernel, the same for SVC, C, target
    ("Noisy moons, linear", moons, 20_000, kq.Linear(), LINEAR, 1, "10× faster"),
    ("Noisy moons, cubic", moons, 20_000, kq.Polynomial(3), CUBIC, 1, "5× faster"),
    ("Overlapping clouds, linear", clouds, 1_619, kq.Linear(), LINEAR, 1, "5× faster"),
    ("Overlapping clouds, Gaussian", clouds, 1_619, gaussian(107), {}, 100, "at most 8× slower"),
    ("Breast cancer, Gaussian", cancer, 569, gaussian(30), {}, 100, "at most 10× slower"),
]


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def best(job: Callable[[], object]) -> float:
    """The quickest of as many runs as fit in a second."""
    times = [seconds(job)]
    while sum(times) < 1:
        times.append(seconds(job))
    return min(times)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def beside_svc() -> None:
    header("Job", "Size", "C", "kq.SVM", "SVC", "Ratio", "Target")
    for name, data, n, kernel, settings, C, target in JOBS:
        X, y = data(n)
        ours = best(partial(kq.SVM(kernel, C).fit, X, y))
        theirs = best(partial(SVC(C=C, **settings).fit, X, y))
        ratio = f"{theirs / ours:.1f}× faster" if ours < theirs else f"{ours / theirs:.1f}× slower"
        times = [f"{1000 * t:,.1f} ms" for t in (ours, theirs)]
        row(name, f"{n:,} × {X.shape[1]}", C, *times, ratio, target)


def dragging() -> None:
    header("Kernel, C = 10", "Points", "Cold fit", "Refit while dragging", "100 × 100 grid")
    grid = 3 * kq.data.square_grid(100)
    for kernel in kq.Linear(), kq.Polynomial(3), kq.Gaussian(1):
        for n in 60, 200:
            X, y = kq.data.moons(n)
            cold = best(partial(kq.SVM(kernel, 10).fit, X, y))
            svm, refits = kq.SVM(kernel, 10, warm_start=True).fit(X, y), []
            for position in np.linspace([-2, -1], [2, 1], 100):
                X[0] = position
                refits.append(seconds(partial(svm.fit, X, y)))
            times = cold, np.mean(refits), best(partial(svm.decision_function, grid))
            row(kernel, n, *[f"{1000 * t:.1f} ms" for t in times])


def large() -> None:
    """Memory is the peak of NumPy's and Python's, from a second run: tracing takes time."""
    header("Job", "Size", "C", "Time", "Peak memory")
    for name, data, n, kernel, _, C, _ in JOBS:
        X, y = data(min(10 * n, 10_000) if isinstance(kernel, kq.Gaussian) else 10 * n)
        fit = partial(kq.SVM(kernel, C).fit, X, y)
        taken = seconds(fit)
        tracemalloc.start()
        fit()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(name, f"{len(X):,} × {X.shape[1]}", C, f"{taken:.1f} s", f"{peak / 1e6:,.0f} MB")


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description="Time kq.SVM beside scikit-learn's SVC.")
    parser.add_argument("--large", action="store_true", help="ten times the size, up to the limit")
    with threadpool_limits(1):
        if parser.parse_args(arguments).large:
            large()
        else:
            beside_svc()
            print()
            dragging()


if __name__ == "__main__":
    main(sys.argv[1:])
