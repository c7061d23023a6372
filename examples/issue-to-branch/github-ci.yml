# A GitHub Actions workflow that tests the commit which Countersign pushed, and reports back.
on:
  repository_dispatch:
    types: [countersign]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.client_payload.commit }}
      - run: npm ci && npm test

  report:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    steps:
      # The link is read from the event's file, because a step's variables are printed in the log.
      - run: |
          jq --arg status "$STATUS" '{$status, commit: .client_payload.commit}' "$GITHUB_EVENT_PATH" |
            curl -fsS --retry 5 --json @- "$(jq -r .client_payload.callback "$GITHUB_EVENT_PATH")"
        env:
          STATUS: ${{ needs.test.result }}
