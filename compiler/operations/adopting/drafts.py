"""Proves a policy whose files are not written yet."""

from collections.abc import Mapping
from pathlib import Path

from ...formats.text import read_bytes
from ...policy.include import Source
from ...proof.prove import Proof
from ..compiling.build import Build
from ..locate import Paths
from ..project import load_project


def prove_draft(paths: Paths, files: Mapping[Path, bytes]) -> Proof:
    """Its findings include those of loading the policy."""

    def read(path: Path) -> bytes:
        return files[path] if path in files else read_bytes(path)

    drafted = load_project(paths, Source(read=read))
    proof = Build(drafted).prove({})
    return proof._replace(findings=[*drafted.findings, *proof.findings])
