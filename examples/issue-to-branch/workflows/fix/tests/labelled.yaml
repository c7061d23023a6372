description: A labelled issue becomes a branch, and CI reports on that very commit
event:
  type: issues
  body: { action: labeled, label: { name: countersign }, issue: { number: 7, title: Typo in the README, body: null } }
steps:
  repo: { files: { README.md: { text: "Helo\n" } } }
  edit: { text: Fixed., writes: { README.md: { text: "Hello\n" } } }
  push: { exit_code: 0 }
  start-ci: { exit_code: 0 }
  ci: { json: { status: success, commit: "${{ steps.review.commit }}" } }
answers: { review: approve }
expect:
  checks: ["vars.branch.startsWith('issue-7-')"]
