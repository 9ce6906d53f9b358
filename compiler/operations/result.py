"""What `compile`, `check` and `audit` return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..model.findings import Finding, has_errors
from ..model.native import Unasked
from ..model.surface import Surface
from ..proof.prove import Proof


@dataclass(frozen=True)
class Result:
    """`states` has a word for each agent, such as `changed`. `proof` is None if none was run.

    `notes` say what was done, and `advice` what the user may want to do. `only` has the agents
    that were asked about, if not all were. `hosts` is from an audit with no policy.
    """

    findings: Sequence[Finding]
    proof: Proof | None = None
    states: Mapping[str, str] = field(default_factory=dict)
    assumptions: Sequence[str] = ()
    notes: Sequence[str] = ()
    advice: Sequence[str] = ()
    only: Sequence[str] = ()
    hosts: Sequence[Unasked] = ()

    @property
    def ok(self) -> bool:
        return not has_errors(self.findings)

    @property
    def surfaces(self) -> dict[str, Surface]:
        if self.proof is None:
            return {}
        return {subject.agent.name: subject.surface for subject in self.proof.subjects}

    def strictly(self) -> "Result":
        """The same, with every warning an error."""
        errors = [replace(finding, severity="error") for finding in self.findings]
        return replace(self, findings=errors)
