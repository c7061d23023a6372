# As it stands, this changes three sample repositories. For your own:
#   countersign run change -i repos='["git@example.com:shop/site.git", "…"]' -i change="…" -i test="npm test" -i branch=…
description: Make one change in many repositories, and push each that a person approves

inputs:
  repos: { type: array, default: [], description: "Git repositories, by URL or full path" }
  change: { type: string, default: Use Node 22 in .nvmrc }
  test: { type: string, default: grep -q 22 .nvmrc, description: The command that checks a repository after the change }
  branch: { type: string, default: node-22, description: The branch to push to }

steps:
  - { id: samples, run: ./samples.sh, when: size(inputs.repos) == 0 }

  # Every repository's question can be open at once. "countersign retry" runs only those that failed.
  - id: each
    for_each: "size(inputs.repos) == 0 ? steps.samples.json : inputs.repos"
    independent: true
    parallel: 4
    steps:
      - { id: repo, checkout: "${{ item }}", retry: 2 }

      - id: edit
        prompt: |
          Make this change in the repository that you are working in. If it has been made already, change nothing.

          ${{ inputs.change }}
        workdir: ${{ steps.repo.folder }}
        timeout: 20m
        budget: { tokens: 1000000 }

      - id: test
        run: bash -c "$TEST"
        env: { TEST: "${{ inputs.test }}" }
        workdir: ${{ steps.repo.folder }}

      # A repository that needed no change asks nobody.
      - { id: unchanged, stop: succeeded, when: "!steps.repo.changed" }

      - id: review
        checkpoint: Push this to "${{ inputs.branch }}" in ${{ item }}?
        reviews: [repo]
        commit_message: ${{ inputs.change }}

      # The lock keeps two runs from pushing to one repository at once.
      - id: push
        run: git push origin "$COMMIT:refs/heads/$BRANCH"
        env: { COMMIT: "${{ steps.review.commit }}", BRANCH: "${{ inputs.branch }}" }
        workdir: ${{ steps.repo.folder }}
        lock: push ${{ item }}

outcomes:
  - { text: A person approved every push, consent: review }
