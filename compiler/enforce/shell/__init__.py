"""The verdict on a command line. `line.judge_line` is the way in."""
