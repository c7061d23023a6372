from: 1.0.21
to: 1.0.22
description: TARGET is now PROBE_TARGET
only: [workflow.yaml]
steps:
  - id: rename
    run: sed -E 's/([{ ])TARGET:/\1PROBE_TARGET:/' "$ORIGINAL_DIR/workflow.yaml" > workflow.yaml
verify:
  - run: "! grep -E '[{ ]TARGET:' workflow.yaml"
