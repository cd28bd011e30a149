"""Input to repaint in real JupyterLab: the playground beside `interact` and matplotlib."""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from helpers.lab import middle, running_lab

OURS = "import kqlib as kq\nviz.playground(*kq.data.moons({n}))"
PEER = """
import kqlib as kq, matplotlib.pyplot as plt, numpy as np
from ipywidgets import FloatLogSlider, interact
X, y = kq.data.moons(60)
svm, side = kq.SVM(kq.Gaussian(1), warm_start=True), np.linspace(-4, 4, 100)
grid = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)

@interact(C=FloatLogSlider(10, min=-2, max=3))
def draw(C):
    f = svm.set_params(C=C).fit(X, y).decision_function(grid).reshape(100, 100)
    plt.figure(figsize=(4.4, 4.4))
    plt.contourf(side, side, f, [-99, -1, 0, 1, 99], alpha=0.2)
    plt.contour(side, side, f, [-1, 0, 1], colors="k")
    plt.scatter(*X.T, c=y)
    plt.scatter(*svm.support_vectors_.T, 150, "none", edgecolors="k")
    plt.show()
"""
# Resolves with the milliseconds from the next input event to the frame that shows its answer.
STOPWATCH = """event => { window.lap = new Promise(resolve => {
    let start;
    addEventListener(event, () => start = performance.now(), {capture: true, once: true});
    const shown = () => document.querySelector('.kq-plane')?.dataset.frame
        ?? document.querySelector('.jp-OutputArea img');
    const before = shown();
    (function look() {
        const now = shown();
        const answered = start && now && now !== before && now.complete !== false;
        if (answered) resolve(performance.now() - start);
        else requestAnimationFrame(look);
    })();
}) }"""


def median_lap(page, event, act):
    laps = []
    for step in range(35):
        page.evaluate(STOPWATCH, event)
        act(step)
        laps.append(page.evaluate("window.lap"))
        page.wait_for_timeout(150)
    return statistics.median(laps[5:])


def slider(lab):
    lab.page.locator(".noUi-handle").last.focus()
    keys = ["ArrowLeft", "ArrowRight"]
    return median_lap(
        lab.page, "keydown", lambda step: lab.page.keyboard.press(keys[step // 5 % 2])
    )


def drag(lab):
    mouse, (x, y) = lab.page.mouse, middle(lab.plane().locator(".kq-point").last)
    mouse.move(x, y)
    mouse.down()
    lap = median_lap(lab.page, "pointermove", lambda step: mouse.move(x - 5 - 2 * step, y + step))
    mouse.up()
    return lap


def main():
    with tempfile.TemporaryDirectory() as scratch, running_lab(Path(scratch)) as lab:
        lab.visit()
        lab.write(PEER)
        lab.run_all()
        lab.page.locator(".jp-OutputArea img").wait_for()
        peer = slider(lab)
        print("| Widget | Points | Slider, ms | Share of the peer's time | Drag, ms |")
        print("|---|--:|--:|--:|--:|")
        print(f"| `interact` with inline matplotlib | 60 | {peer:.0f} | 1 | cannot |")
        for n in (60, 200):
            lab.write(OURS.format(n=n))
            lab.run_all()
            dragged, slid = drag(lab), slider(lab)
            print(f"| `viz.playground` | {n} | {slid:.0f} | {slid / peer:.2f} | {dragged:.0f} |")


if __name__ == "__main__":
    main()
