steps:
  - id: trial
    agent: "{{agent}}"
    prompt: This is a check that you can be reached. Call set_output with the value "ready", then reply with that word.
    timeout: 3m
