# yaml-language-server: $schema=../../../.schemas/test.schema.json
# "countersign test" runs this on a copy of the workflow, with empty state and no network.
description: It greets by name, and counts the greeting
inputs: { name: Ada }

# A step that is named here does not run. Agent steps, "once" steps and those with secrets need such a stand-in.
# steps:
#   keep: { text: "1" }

# If you uncomment the workflow's "review" step, answer it here.
# answers: { review: approve }

expect:
  status: succeeded
  checks:
    - steps.greet.text.trim() == 'Hello, Ada!'
    - steps.keep.json == 1
