description: One repository is pushed, one is rejected, and one needs no change
steps:
  edit: { text: Done., writes: { .nvmrc: { text: "22\n" } } }
answers: { review: [approve, reject] }
expect:
  steps:
    push: [{ status: succeeded }]
  checks:
    - steps.each.items.map(it, it.status) == ['succeeded', 'stopped', 'succeeded']
