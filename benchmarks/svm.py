"""Time kq.SVM beside scikit-learn's default SVC, and print a Markdown table.

    python benchmarks/svm.py            ratios beside SVC, awkward data, and a widget's refits
    python benchmarks/svm.py --large    time and peak memory on large data (minutes)

Every figure is CPU time on one thread, the best of several runs.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_diabetes, make_moons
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
JOBS = [  # name, data, points, our kernel, the same for SVC, C
    ("Noisy moons, linear", moons, 20_000, kq.Linear(), LINEAR, 1),
    ("Noisy moons, cubic", moons, 20_000, kq.Polynomial(3), CUBIC, 1),
    ("Overlapping clouds, linear", clouds, 1_619, kq.Linear(), LINEAR, 1),
    ("Breast cancer, Gaussian", cancer, 569, gaussian(30), {}, 1),
    ("Breast cancer, Gaussian", cancer, 569, gaussian(30), {}, 100),
    ("Overlapping clouds, Gaussian", clouds, 1_619, gaussian(107), {}, 1),
    ("Overlapping clouds, Gaussian", clouds, 1_619, gaussian(107), {}, 100),
    ("Overlapping clouds, Gaussian", partial(clouds, d=30), 5_000, gaussian(30), {}, 10),
    ("Noisy moons, Gaussian", moons, 1_000, gaussian(2), {}, 10),
]
PATHS = [
    ("Breast cancer", cancer, 569),
    ("Overlapping clouds", clouds, 1_619),
    ("Noisy moons", moons, 1_000),
]
LARGE = [  # name, data, points, kernel, C
    ("Noisy moons, linear", moons, 200_000, kq.Linear(), 1),
    ("Noisy moons, cubic", moons, 200_000, kq.Polynomial(3), 1),
    ("Noisy moons, Gaussian", moons, 50_000, gaussian(2), 10),
    ("Breast cancer, Gaussian", cancer, 50_000, gaussian(30), 100),
    ("Overlapping clouds, Gaussian", clouds, 10_000, gaussian(107), 100),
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


def compare(name: str, X: np.ndarray, C: object, ours: Callable, theirs: Callable) -> None:
    """The two take turns, so that a busy moment slows both."""
    times = []
    while len(times) < 3 or np.sum(times) < 2:
        times.append([seconds(ours), seconds(theirs)])
    a, b = np.min(times, axis=0)
    row(
        name,
        f"{len(X):,} × {X.shape[1]}",
        C,
        f"{1000 * a:,.1f} ms",
        f"{1000 * b:,.1f} ms",
        f"{a / b:.2f}",
    )


def path(model: kq.SVM | SVC, X: np.ndarray, y: np.ndarray) -> None:
    model = clone(model)
    for C in np.logspace(-2, 4, 7):
        model.set_params(C=C).fit(X, y)


def beside_svc() -> None:
    header("Job", "Size", "C", "`kq.SVM`", "`SVC`", "Ratio")
    for name, data, n, kernel, settings, C in JOBS:
        X, y = data(n)
        compare(
            name,
            X,
            C,
            partial(kq.SVM(kernel, C).fit, X, y),
            partial(SVC(C=C, **settings).fit, X, y),
        )
    for name, data, n in PATHS:
        X, y = data(n)
        warm = kq.SVM(gaussian(X.shape[1]), warm_start=True)
        compare(
            f"{name}, Gaussian",
            X,
            "0.01 to 10,000",
            partial(path, warm, X, y),
            partial(path, SVC(), X, y),
        )


def awkward() -> None:
    """Data as they come, with no scaling. SVC is left out: on some it does not end."""
    rng = np.random.default_rng(0)
    patients, progression = load_diabetes(return_X_y=True, scaled=False)
    diabetes = patients, progression > np.median(progression)
    bits = rng.integers(0, 2, (5_000, 4))
    binary = bits, bits.sum(axis=1) + rng.normal(size=5_000) > 2
    people = np.column_stack([rng.integers(18, 80, 1_000), rng.lognormal(10.5, 0.6, 1_000).round()])
    incomes = people, scale(people).sum(axis=1) + rng.normal(size=1_000) > 0
    header("Job", "Size", "C", "Time")
    for name, (X, y), kernel, C in [
        ("Diabetes in its own units, quadratic", diabetes, kq.Polynomial(2), 10),
        ("Diabetes in its own units, quadratic", diabetes, kq.Polynomial(2), 100),
        ("Features of 0 and 1, Gaussian", binary, kq.Gaussian(1), 1_000_000),
        ("Ages and incomes, cubic", incomes, kq.Polynomial(3), 1),
    ]:
        taken = best(partial(kq.SVM(kernel, C).fit, X, y))
        row(name, f"{len(X):,} × {X.shape[1]}", f"{C:,}", f"{1000 * taken:,.0f} ms")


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


def one_large(job: int) -> None:
    name, data, n, kernel, C = LARGE[job]
    X, y = data(n)
    svm = kq.SVM(kernel, C)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with threadpool_limits(1):
        taken = seconds(partial(svm.fit, X, y))
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before  # in kB, on Linux
    row(
        name,
        f"{n:,} × {X.shape[1]}",
        C,
        f"{len(svm.support_):,}",
        f"{taken:.1f} s",
        f"{grown / 1000:,.0f} MB",
    )


def large() -> None:
    """Each job has a process of its own, and memory is how far that process's peak rises."""
    header("Job", "Size", "C", "Support vectors", "Time", "Memory")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        list(pool.map(one_large, range(len(LARGE))))


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description="Time kq.SVM beside scikit-learn's SVC.")
    parser.add_argument("--large", action="store_true", help="large data, up to the limit")
    with threadpool_limits(1):
        if parser.parse_args(arguments).large:
            large()
        else:
            beside_svc()
            print()
            awkward()
            print()
            dragging()


if __name__ == "__main__":
    main(sys.argv[1:])
