"""The runtime will really start in AMA mode, with codemode."""

from collections.abc import Iterator, Sequence

from ...load.built_in import fixed
from ...model.roles import Rule
from ..case import Breach, Case
from ..graph import Graph


def check(case: Case, graph: Graph, rules: Sequence[Rule]) -> Iterator[Breach]:
    """The runtime model names each cause that it knows. This holds even if it names none."""
    surface = case.surface
    works = surface.mode == "ama" and (case.runtime == "mcp" or fixed("pi")["codemode"] in surface.direct)
    if not works and not any(defect.rule == "ama-inactive" for defect in surface.defects):
        yield Breach("would not start in AMA mode with codemode", "run `amac compile --force`", file=case.main_file)
