# To set it up:
#   1. Put your repository in the two defaults below, and HOOK_SECRET and GITHUB_TOKEN in the project's .env.
#   2. In the repository, add a webhook for issues that goes to /hooks/fix, with the same secret.
#   3. Copy github-ci.yml to the repository's .github/workflows/.
description: Turn a labelled issue into a pushed branch that CI has passed

on:
  # Only people who may triage the repository can add a label. Anyone can write the issue, so the agent gets it marked.
  - webhook: github
    secret: HOOK_SECRET
    when: event.type == 'issues' && event.body.action == 'labeled' && event.body.label.name == 'countersign'
    inputs:
      number: ${{ event.body.issue.number }}
      title: ${{ event.body.issue.title }}
      body: ${{ event.body.issue.body }}

inputs:
  number: { type: number }
  title: { type: string }
  body: { type: string, default: "" }
  remote: { type: string, default: "https://github.com/OWNER/REPOSITORY.git" }
  api: { type: string, default: "https://api.github.com/repos/OWNER/REPOSITORY" }

vars:
  branch: issue-${{ inputs.number }}-${{ run.id }}

steps:
  - id: repo
    checkout: ${{ inputs.remote }}
    secrets: [GITHUB_TOKEN]

  - id: edit
    prompt: |
      Resolve the issue below in the repository that you are working in. Keep the change small, and do not commit.
      If the issue is unclear or cannot be fixed, call report_failure and say why.

      Title: ${{ inputs.title }}

      ${{ inputs.body }}
    workdir: ${{ steps.repo.folder }}

  - id: review
    checkpoint: Push this for issue ${{ inputs.number }}?
    reviews: [repo]
    commit_message: Resolve issue ${{ inputs.number }}

  - id: push
    run: git push origin "$COMMIT:refs/heads/$BRANCH"
    env: { COMMIT: "${{ steps.review.commit }}", BRANCH: "${{ vars.branch }}" }
    workdir: ${{ steps.repo.folder }}
    secrets: [GITHUB_TOKEN]

  - id: start-ci
    run: curl -fsS "$API/dispatches" --json @- -H @<(echo "Authorization:" "Bearer $GITHUB_TOKEN")
    stdin:
      event_type: countersign
      client_payload: { commit: "${{ steps.review.commit }}", callback: "${{ signal_url('ci') }}" }
    env: { API: "${{ inputs.api }}" }
    secrets: [GITHUB_TOKEN]
    retry: { attempts: 3, delay: 10s }

  - id: ci
    wait: { signal: ci }
    timeout: 2h

outcomes:
  - { text: A person approved the change, consent: review }
  - text: CI passed on that very commit
    check: steps.ci.json.status == 'success' && steps.ci.json.commit == steps.review.commit
