"""Tests the proof against what really happens, on policies that are awkward on purpose.

    case, generate                     a policy and its catalogs, from a seed
    picking, twists, changes           what makes it awkward, and how it moves on
    term_twists, arguments             its `limits` and `ask`, and the values that try them
    reading, oracle, terms             what that policy means, worked out without amac
    lab, recorder, http_recorder       the command line, and servers that note each call
    probes, gateway, observe           what each agent's artifact lets it call
    proved, laws, run                  the checks, and their counts

Two more oracles stand alone:

    data, data_calls, safeguards       canaries, on the real filesystem and git servers
    lines, line_maker                  the guard against the real bash

amac is driven through its command line alone. To run many cases:

    cd tests && python -m differential --cases 10000 --jobs 2
"""
