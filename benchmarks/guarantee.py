"""How tight and how quick are the guaranteed and the exact range? Times are CPU seconds."""

import time
from itertools import product

import numpy as np

import kqlib as kq

MEASURES = [kq.kta, kq.csm, kq.fsm]


def kernels(sigma):
    return [kq.Linear(), kq.Polynomial(2), kq.Gaussian(sigma)]


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def tightness():
    iris, cancer = kq.data.iris(), kq.data.breast_cancer().standardized()
    print("| Data | Kernel | KTA | CSM | FSM | Slowest | Against one value |")
    print("|---|---|---|---|---|---|---|")
    for name, data, delta, sigma in [
        ("Iris", iris, 0.05, 1),
        ("Iris", iris, 0.005, 1),
        ("Breast cancer", cancer, 0.01, 3),
    ]:
        for kernel in kernels(sigma):
            runs = [timed(kq.guaranteed_range, m, data.X, data.y, kernel, delta) for m in MEASURES]
            ratios = " | ".join(f"{r.outer.width / r.attained.width:.3f}" for r, _ in runs)
            slowest = max(seconds for _, seconds in runs)
            one = min(timed(kq.fsm, data.X, data.y, kernel)[1] for _ in range(5))
            print(
                f"| {name}, Δ={delta} | {type(kernel).__name__} | {ratios} "
                f"| {slowest:.2f} s | {slowest / one:.0f}× |"
            )


def closing():
    iris = kq.data.iris()
    X, y, four = iris.X[:, 2:], iris.y, [0, 1, 50, 51]
    some = np.zeros_like(X)
    some[four] = 0.05

    def cell(*arguments):
        result, seconds = timed(kq.exact_range, *arguments)
        return f"{'' if result.closed else 'open after '}{result.boxes:,} boxes, {seconds:.2f} s"

    print("| Iris petals, Δ=0.05 | Kernel | KTA | CSM | FSM |\n|---|---|---|---|---|")
    cases = [("4 points", X[four], y[four], 0.05), ("100 points, 4 uncertain", X, y, some)]
    for (name, points, labels, delta), kernel in product(cases, kernels(1)):
        cells = " | ".join(cell(m, points, labels, kernel, delta) for m in MEASURES)
        print(f"| {name} | {type(kernel).__name__} | {cells} |")
    print(f"| 100 points, all uncertain | Linear | {cell(kq.kta, X, y, kq.Linear(), 0.05)} | | |")


def sizes():
    print("| Size, Gaussian kernel | KTA | CSM | FSM |\n|---|---|---|---|")
    for n, d, delta in [(10, 2, 0.1), (3_000, 30, 0.01), (60, 5_000, 0.01)]:
        y = np.arange(n) % 2
        X = np.random.default_rng(0).normal(size=(n, d)) + y[:, None]
        runs = [timed(kq.guaranteed_range, m, X, y, kq.Gaussian(d**0.5), delta) for m in MEASURES]
        print(f"| {n:,} × {d} | {' | '.join(f'{seconds:.2f} s' for _, seconds in runs)} |")


def main():
    print("Width of `outer` over width of `attained`:\n")
    tightness()
    print("\nClosing `exact_range` to 1e-6:\n")
    closing()
    print("\nTime of `guaranteed_range`:\n")
    sizes()


if __name__ == "__main__":
    main()
