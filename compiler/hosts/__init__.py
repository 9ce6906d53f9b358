"""One package a runtime, with all that is known about it. `base.py` says what each must answer."""
