from: 1.0.20
to: 1.0.21
description: Retire the improvement journal
steps:
  # The engine keeps whatever a rung removes, so the rung need not.
  - id: retire
    run: rm -rf builder
verify:
  - absent: builder/improve.html
  - absent: builder/improve-archive
