# As it stands, this fixes a bug in the small project under sample/. For one of your own:
#   countersign run fix -i repo=$HOME/code/shop -i install="npm ci" -i test="npm test" -i issues='["…", "…"]'
description: Turn each issue into a patch that passes the tests and that a person has read

inputs:
  issues:
    type: array
    default: ["Splitting 100 cents three ways gives 33, 33 and 33. The shares must add up to the bill."]
  repo: { type: string, default: "", description: "A git repository, by URL or full path" }
  install: { type: string, default: "true", description: The command that installs what its tests need }
  test: { type: string, default: node --test, description: The command that runs its tests }
  push: { type: boolean, default: false, description: Also push each patch to a new branch }

steps:
  - { id: sample, run: ./sample.sh, when: "inputs.repo == ''" }

  # Each issue has its own tree and its own question. One that fails or is rejected does not hold up the others.
  - id: each
    for_each: inputs.issues
    independent: true
    parallel: 3
    steps:
      - id: repo
        checkout: "${{ inputs.repo == '' ? steps.sample.text : inputs.repo }}"

      # Once the agent has worked there, scripts in that folder are confined as it is, with no network.
      - id: install
        run: bash -c "$INSTALL"
        env: { INSTALL: "${{ inputs.install }}" }
        workdir: ${{ steps.repo.folder }}

      # The agent does not say when it is done. The tests do, and the engine runs them.
      - id: attempts
        until: steps.test.status == 'succeeded'
        max_iterations: 4
        steps:
          - id: implement
            prompt_file: implement.md
            workdir: ${{ steps.repo.folder }}
            timeout: 20m
            budget: { tokens: 3000000 }

          - id: test
            run: bash -c "$TEST" 2>&1 | tail -n 200
            env: { TEST: "${{ inputs.test }}" }
            workdir: ${{ steps.repo.folder }}
            timeout: 15m
            on_error: continue

      - { id: unchanged, description: The agent changed nothing., stop: stopped, when: "!steps.repo.changed" }

      # Tests that an agent can edit prove only so much, so a person reads the whole diff.
      - id: review
        checkpoint: The tests pass. Make this into a patch?
        reviews: [repo]
        commit_message: "Resolve an issue\n\n${{ item }}"
        options:
          - { id: approve, label: Write the patch, then: continue }
          - { id: revise, label: Send it back with a note, then: { goto: attempts }, note: required }
          - { id: reject, then: stop }

      - id: patch
        run: git format-patch -1 --stdout "$COMMIT" > "$STEP_OUTPUT_DIR/fix.patch"
        env: { COMMIT: "${{ steps.review.commit }}" }
        workdir: ${{ steps.repo.folder }}
        expect: { files: [fix.patch] }

      - id: push
        when: inputs.push
        run: git push origin "$COMMIT:refs/heads/$BRANCH"
        env: { COMMIT: "${{ steps.review.commit }}", BRANCH: "fix/${{ run.id }}-${{ index + 1 }}" }
        workdir: ${{ steps.repo.folder }}
        retry: { attempts: 3, delay: 10s }

outcomes:
  - text: The tests pass with every patch
    check: steps.each.items.all(it, it.status != 'succeeded' || it.steps.test.status == 'succeeded')
  - { text: A person approved every patch, consent: review }
