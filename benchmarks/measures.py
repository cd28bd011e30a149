"""Time and memory of the measures and their gradients. Times are CPU seconds on one thread."""

import time
import tracemalloc

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from threadpoolctl import threadpool_limits

import kqlib as kq

MEASURES = [kq.kta, kq.csm, kq.fsm]
GAUSSIAN = kq.Gaussian(30**0.5)


def sample(n, d=30):
    y = np.where(np.arange(n) % 2, 1.0, -1.0)
    return np.random.default_rng(0).normal(size=(n, d)) + 0.2 * y[:, None], y


def plain_kta(X, y, kernel):
    K = rbf_kernel(X, gamma=0.5 / kernel.sigma**2)
    return y @ K @ y / (len(y) * np.linalg.norm(K))


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def cost(function, *arguments):
    """The time, and the peak of the memory taken beyond the input."""
    tracemalloc.start()
    elapsed, (_, peak) = seconds(function, *arguments), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{elapsed:.1f} s, {peak / 1e6:.0f} MB"


def speed():
    data = (*sample(5_000), GAUSSIAN)
    np.testing.assert_allclose(kq.kta(*data), plain_kta(*data))
    jobs = [(plain_kta,), (kq.kta,), (kq.gradient, kq.kta)]
    peer, value, gradient = np.min([[seconds(*job, *data) for job in jobs] for _ in range(7)], 0)
    print("| Gaussian kernel, 5,000 × 30 | Time | Ratio |\n|---|---|---|")
    print(f"| KTA by `rbf_kernel` and NumPy | {peer:.3f} s | |")
    print(f"| `kq.kta` | {value:.3f} s | {peer / value:.1f}× faster |")
    print(f"| Its gradient | {gradient:.3f} s | {gradient / value:.1f}× the value |")


def scale():
    print("| Size | Kernel | Measure | Value | Gradient |\n|---|---|---|---|---|")
    for n, kernel in [(50_000, GAUSSIAN), (1_000_000, kq.Linear())]:
        data = (*sample(n), kernel)
        for measure in MEASURES:
            print(
                f"| {n:,} × 30 | {type(kernel).__name__} | {measure.__name__.upper()} "
                f"| {cost(measure, *data)} | {cost(kq.gradient, measure, *data)} |"
            )


def main():
    with threadpool_limits(1):
        speed()
        print()
        scale()


if __name__ == "__main__":
    main()
