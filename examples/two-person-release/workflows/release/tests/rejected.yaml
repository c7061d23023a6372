description: One rejection stops the release
answers: { review: { option: reject, by: security } }
expect:
  status: stopped
  checks: ["steps.publish.status == 'pending'"]
