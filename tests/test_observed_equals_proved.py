"""What reaches a server through the real gateway is what the proof reported, and is allowed."""

import os
import subprocess
import sys

from differential import twists
from differential.generate import HARMLESS, TRAP_INTERVAL, TRAPS, generate
from differential.run import run
from support import ROOT


def test_what_arrives_is_what_was_proved():
    tally = run(range(40), only="observed")
    assert not tally.found, tally.describe_failures()
    assert tally.counts["compiled"] > 0.55 * tally.counts["cases"]
    assert tally.counts["calls tried"] > tally.counts["calls arrived"] > 100
    for runtime in ("pi", "oficina", "mcp"):
        assert tally.counts[f"agents on {runtime}"] > 5
    for verdict in ("allowed", "asks", "refused"):
        assert tally.counts[f"awkward calls: {verdict}"] > 5
    for count in ("questions answered yes", "questions answered no", "verdicts compared"):
        assert tally.counts[count] > 10
    rare = {twists.key_in_a_catalog, twists.shared_key_env}
    for twist in HARMLESS.keys() - rare:
        assert tally.compiled_features[twist.__name__], f"no case with {twist.__name__} compiled"


def test_a_policy_with_one_fault_is_not_proved():
    tally = run(range(40, 240, TRAP_INTERVAL), only="observed")
    assert not tally.found, tally.describe_failures()
    for twist in TRAPS:
        assert tally.features[twist.__name__], f"no case has {twist.__name__}"


def test_a_person_may_agree_to_a_door_under_ask():
    tally = run([5608, 6232], only="observed")
    assert not tally.found, tally.describe_failures()
    assert tally.counts["questions answered yes"]


def test_a_limit_under_one_name_keeps_the_other_to_its_own_arguments():
    tally = run([9451], only="observed")
    assert not tally.found, tally.describe_failures()
    assert tally.counts["compiled"]


def test_a_glob_in_the_name_of_a_tool_opens_nothing():
    seeds = [seed for seed in range(40) if "tool_named_like_a_glob" in generate(seed).features]
    assert seeds
    tally = run(seeds, only="observed")
    assert not tally.found, tally.describe_failures()


def test_a_rollback_is_proved_for_what_it_reaches():
    tally = run(range(300, 330), only="rollback")
    assert not tally.found, tally.describe_failures()
    assert tally.counts["rollbacks accepted"] > 0
    assert tally.counts["rollbacks refused"] > 0


def test_a_seed_gives_the_same_case_in_another_process():
    code = "from differential.generate import generate; print(list(map(generate, range(12))))"
    printed = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=ROOT / "tests",
        env=os.environ | {"PYTHONHASHSEED": "1"},
        text=True,
    )
    assert printed.strip() == str(list(map(generate, range(12))))
