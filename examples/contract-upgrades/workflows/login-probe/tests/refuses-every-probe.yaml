description: Each upgrade runs this too, so none can leave the probes broken
expect:
  checks:
    - size(steps.probe.files['results.json']) > 0
