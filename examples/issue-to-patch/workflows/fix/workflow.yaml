# As it stands, this fixes a bug in the small project under sample/. For one of your own:
#   countersign run fix -i repo=$HOME/code/shop -i install="npm ci" -i test="npm test" -i issue="$(cat issue.md)"
description: Turn an issue into a patch that passes the tests and that a person has read

inputs:
  issue:
    type: string
    default: Splitting 100 cents three ways gives 33, 33 and 33. The shares must add up to the bill.
  repo: { type: string, default: sample, description: "A git repository, by URL or full path, or a plain folder" }
  install: { type: string, default: "true", description: The command that installs what its tests need }
  test: { type: string, default: node --test, description: The command that runs its tests }

steps:
  - id: checkout
    run: ./checkout.sh "$REPO"
    env: { REPO: "${{ inputs.repo }}" }

  # Once the agent has worked there, scripts in that folder are confined as it is, with no network.
  - id: install
    run: bash -c "$INSTALL"
    env: { INSTALL: "${{ inputs.install }}" }
    workdir: ${{ steps.checkout.json.folder }}

  # The agent does not say when it is done. The tests do, and the engine runs them.
  - id: attempts
    until: steps.test.status == 'succeeded'
    max_iterations: 4
    steps:
      - id: implement
        prompt_file: implement.md
        workdir: ${{ steps.checkout.json.folder }}
        timeout: 20m
        budget: { tokens: 3000000 }

      - id: test
        run: bash -c "$TEST" 2>&1 | tail -n 200
        env: { TEST: "${{ inputs.test }}" }
        workdir: ${{ steps.checkout.json.folder }}
        timeout: 15m
        on_error: continue

  # Tests that an agent can edit prove only so much, so a person reads the whole diff.
  - id: review
    checkpoint: The tests pass. Make this into a patch?
    reviews: [{ git: "${{ steps.checkout.json.folder }}" }]
    options:
      - { id: approve, label: Write the patch, then: continue }
      - { id: revise, label: Send it back with a note, then: { goto: attempts }, note: required }
      - { id: reject, then: stop }

  - id: patch
    run: git add --all && git diff --cached --binary "$BASE" > "$STEP_OUTPUT_DIR/fix.patch"
    env: { BASE: "${{ steps.checkout.json.base }}" }
    workdir: ${{ steps.checkout.json.folder }}
    expect:
      checks: ["self.files['fix.patch'] != ''"]

outcomes:
  - { text: The tests pass, check: "steps.test.status == 'succeeded'" }
  - { text: A person approved the patch, consent: review }
