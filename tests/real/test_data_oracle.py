"""No proved policy lets data out, and the oracle sees it when a fix is taken out."""

import math

import pytest

from amac.catalog import sets
from amac.model.limits import Limit
from differential import data, safeguards
from support import need


@pytest.fixture(autouse=True)
def servers():
    need(data.FILE_SERVER.exists() and data.GIT_SERVER.exists(), "the filesystem or git server")


def test_no_granted_call_reads_or_changes_a_file_outside_its_limits():
    counts, faults = data.run_cases(range(len(safeguards.SAFEGUARDS)))
    assert faults == []
    assert counts["proved"] >= 6
    assert counts["canaries returned"] > 0
    assert counts["files changed"] > 0


def nothing(*arguments):
    return ()


def write_without_destructive(catalog, twins, findings):
    return sets.granting_sets(catalog, findings)


# Each safeguard, with what stands in for the fixes that it relies on.
REVERTED = {
    safeguards.no_writing: {"amac.catalog.toolbox.covering_sets": write_without_destructive},
    safeguards.no_writing_by_an_old_name: {"amac.operations.project.on_gone_tools": nothing},
    safeguards.not_under_a_pattern: {"amac.policy.idle._not_plain": nothing},
    safeguards.not_under_a_folder_beside_the_include: {"amac.policy.idle._elsewhere": nothing},
    safeguards.a_limit_on_a_tool_with_no_path: {
        "amac.hosts.mcp.restrict_limits._unlimited_tools": nothing
    },
    safeguards.reading_under: {"amac.proof.doors.of_terms.check": nothing},
    safeguards.staging_not_under: {"amac.enforce.arguments.refuse_wildcards": nothing},
    safeguards.only_the_first_line: {
        "amac.model.limits.Limit.bounds": property(
            lambda self, bounds=Limit.bounds: (-math.inf, bounds.fget(self)[1])
        )
    },
}


@pytest.mark.parametrize("safeguard", REVERTED, ids=lambda each: each.__name__)
def test_the_oracle_finds_the_fault_when_its_fix_is_reverted(safeguard, monkeypatch):
    for name, stand_in in REVERTED[safeguard].items():
        monkeypatch.setattr(name, stand_in)
    _, faults = data.run_cases([safeguards.SAFEGUARDS.index(safeguard)])
    assert faults
