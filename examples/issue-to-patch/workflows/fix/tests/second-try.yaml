description: The agent's first edit breaks the project's tests, and its second becomes a patch
steps:
  implement:
    - { text: Done., writes: { split.mjs: { text: "export const split = () => [];" } } }
    - { text: Done., writes: { split.mjs: fixtures/split.mjs } }
answers: { review: approve }
expect:
  steps:
    test: [{ status: failed }, { status: succeeded }]
  checks:
    - steps.patch.files['fix.patch'].contains('The first few pay the odd cents')
