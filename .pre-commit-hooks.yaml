# The first two run on every commit: one that only deletes a catalog or an artifact names no file to a hook.
# They are verbose because pre-commit hides the output of a hook that passes, and a rollback must be seen.
- id: amac-check
  name: amac check
  description: Prove the checked-in artifacts, and refuse stale, edited, untracked or unapplied ones.
  entry: amac check --tracked
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
- id: amac-compile
  name: amac compile
  description: Recompile the artifacts, and fail if that changed them or git does not track them.
  entry: amac compile --fail-on-change --tracked
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
- id: amac-validate
  name: amac validate
  description: Validate policies, the files that they include, catalogs and the adapter's JSON files.
  entry: amac validate --skip-foreign
  language: python
  files: \.ya?ml$|(^|/)(equipo|herramientas|cerebro-surface)\.json$
- id: amac-audit
  name: amac audit
  description: Find the coding agents' rules that do not hold. Needs no policy.
  entry: amac audit
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
