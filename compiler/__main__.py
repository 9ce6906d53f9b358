"""`python -m amac`."""

from .cli import run

run()
