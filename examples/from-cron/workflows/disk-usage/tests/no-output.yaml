description: A command that exits with 0 and prints nothing fails the run
steps:
  measure: { text: "" }
expect:
  status: failed
  checks: [steps.measure.attempts == 3]
