"""What the lessons say is what they compute.

In a lesson's source, `<!-- holds: EXPRESSION -->` above a paragraph must be true once the code
before it has run. helpers/nbval_plugin.py evaluates these claims while nbval runs the solutions.
`<!-- given: NUMBERS -->` lists numbers that no code produces.
"""

import re
from pathlib import Path

import pytest
from helpers.lessons import claims_by_block

SOURCES = sorted(Path(__file__).parents[2].glob("solutions/src/*.md"))
each_lesson = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
NUMBER = r"\d+\.\d+|\d+%"


@each_lesson
def test_every_decimal_and_percentage_is_tied_to_something(source):
    text = source.read_text(encoding="utf-8")
    text = re.sub(r"### (Exercise|Question).*?```python.*?```", "", text, flags=re.DOTALL)
    for paragraph in re.sub(r"```.*?```", "", text, flags=re.DOTALL).split("\n\n"):
        claims = " ".join(re.findall(r"<!--.*?-->", paragraph))
        assert set(re.findall(NUMBER, paragraph)) <= set(re.findall(NUMBER, claims)), paragraph


@each_lesson
def test_no_claim_is_passed_over(source):
    found = [claim for claims in claims_by_block(source) for claim in claims]
    written = re.findall(r"<!--\s*holds", source.read_text(encoding="utf-8"))
    assert len(found) == len(written) > 0
    assert (source.parents[1] / f"{source.stem}.ipynb").exists()
