"""What the lessons say is what they compute.

In a lesson's source, `<!-- holds: EXPRESSION -->` above a paragraph must be true once the code
before it has run. `<!-- given: NUMBERS -->` lists numbers that no code produces.
"""

import re
from pathlib import Path

import numpy as np
import pytest

SOURCES = sorted(Path(__file__).parents[2].glob("solutions/src/*.md"))
each_lesson = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
NUMBER = r"\d+\.\d+|\d+%"


def about(value, quoted):
    """Does the value round to the number as it is quoted?"""
    digits = len(quoted.rstrip("%").partition(".")[2])
    return f"{value:.{digits}{'%' if quoted.endswith('%') else 'f'}}" == quoted


@each_lesson
def test_every_decimal_and_percentage_is_tied_to_something(source):
    text = source.read_text(encoding="utf-8")
    text = re.sub(r"### (Exercise|Question).*?```python.*?```", "", text, flags=re.DOTALL)
    for paragraph in re.sub(r"```.*?```", "", text, flags=re.DOTALL).split("\n\n"):
        claims = " ".join(re.findall(r"<!--.*?-->", paragraph))
        assert set(re.findall(NUMBER, paragraph)) <= set(re.findall(NUMBER, claims)), paragraph


@each_lesson
def test_the_claims_hold(source):
    pattern = r"^```python\n(.*?)^```|^<!-- holds: (.*?) -->"
    steps = re.findall(pattern, source.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    last = max(i for i, (_, claim) in enumerate(steps) if claim)
    namespace = {"about": about}
    with np.printoptions():
        for code, claim in steps[: last + 1]:
            exec(code, namespace)
            assert not claim or eval(claim, namespace), claim
