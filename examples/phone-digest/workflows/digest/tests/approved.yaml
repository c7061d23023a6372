description: An approved draft is published
steps:
  draft: { files: { digest.md: { text: Checkout is faster. } } }
  publish: { exit_code: 0 }
answers: { review: approve }
expect:
  steps: { publish: { status: succeeded } }
