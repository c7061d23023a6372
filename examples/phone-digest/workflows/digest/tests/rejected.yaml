description: A rejected draft is not published
steps:
  draft: { files: { digest.md: { text: Checkout is slower. } } }
answers: { review: reject }
expect:
  status: stopped
  checks: ["steps.publish.status == 'pending'"]
