# yaml-language-server: $schema=../../.schemas/workflow.schema.json
description: Write a greeting, check it, and keep a count

inputs:
  name: { type: string, default: world }

steps:
  - id: greet
    run: echo "Hello, $NAME!" | tee "$STEP_OUTPUT_DIR/greeting.txt"
    env: { NAME: "${{ inputs.name }}" }
    expect:
      files: { greeting.txt: {} }
      checks: ["self.text.contains(inputs.name)"]

  # To have a person approve the greeting first, uncomment this step.
  # - id: review
  #   checkpoint: Keep this greeting?
  #   reviews: [greet]

  - id: keep
    run: cat "$GREETING/greeting.txt" >> "$STATE_DIR/greetings.txt" && wc -l < "$STATE_DIR/greetings.txt"
    env: { GREETING: "${{ steps.greet.dir }}" }
    metrics:
      greetings: { value: self.json }
