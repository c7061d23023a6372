description: The real command gives a percentage
expect:
  checks: [steps.measure.json <= 100]
