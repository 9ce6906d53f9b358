"""A role's `files`, `web` and `commands`: whether they are held, and how firmly.

`paths` and `lines` say what patterns mean, `statements` what implies a statement, `held` how each
is held, and `work` what the keys leave an agent able to do. Nothing here uses the code that
writes guard.json: a mistake in that would prove itself.
"""
