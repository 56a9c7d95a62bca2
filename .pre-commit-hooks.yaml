- id: portlint
  name: portlint
  description: Hold the project against its runtime contract.
  entry: portlint check --tracked
  language: python
  # The whole project is the unit: a deleted file or an edited contract can break it too.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: portlint-export
  name: portlint export
  description: Keep .env.example, or the file that `args` names, in step with the code.
  entry: portlint export --tracked
  args: [dotenv, -o, .env.example]
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: portlint-gate-envelope
  name: portlint gate envelope
  description: Check the run cards that a commit changes.
  entry: portlint gate envelope
  language: python
  files: (envelope|run[-_]?card)[^/]*\.(txt|ya?ml)$
  require_serial: true

- id: portlint-gate-fixtures
  name: portlint gate fixtures
  description: Check the fixture logs that a commit changes.
  entry: portlint gate fixtures
  language: python
  files: fixture[^/]*\.jsonl$
  require_serial: true
