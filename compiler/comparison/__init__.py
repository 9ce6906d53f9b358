"""The one comparison of two states of a project: what agents gain, and which safeguards are weaker.

Tools are matched by their real server, and whatever cannot be matched counts as wider.
"""
