from: 1.0.22
to: 1.0.23
description: Gather the weekly reports into one history
only: [reports]
steps:
  - id: gather
    run: |
      mkdir -p reports && touch reports/history.txt
      for report in reports/week-*.txt; do
        if [ -f "$report" ]; then cat "$report" >> reports/history.txt && rm "$report"; fi
      done
verify:
  - present: reports/history.txt
  - absent: reports/week-*.txt
  - description: No line of a weekly report is lost
    run: bash "$UPGRADE_DIR/no-line-lost.sh"
