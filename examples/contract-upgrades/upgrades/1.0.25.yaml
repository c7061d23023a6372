from: 1.0.23
to: 1.0.25
description: Bring each README up to date with the three rungs before this one
steps:
  - id: readme
    prompt: |
      README.md describes files that this folder no longer has. Rewrite it so that it says what the workflow does, that
      it is started with `countersign run`, and that its past reports are in reports/history.txt. Change no other file.
    timeout: 10m
verify:
  - run: grep -q 'countersign run' README.md
  - run: "! grep -E 'improve|week-' README.md"
