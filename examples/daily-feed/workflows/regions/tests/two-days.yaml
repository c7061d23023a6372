description: Two made-up days are summed up, though the second download fails once
inputs: { source: "https://example.com/days", from: "2020-03-19", to: "2020-03-20" }
steps:
  fetch: # one entry for each day, and within that one for each attempt
    - { files: { day.csv: fixtures/2020-03-19.csv } }
    - [{ exit_code: 22 }, { files: { day.csv: fixtures/2020-03-20.csv } }]
expect:
  checks:
    - steps.each.items[1].steps.fetch.attempts == 2
    - "steps.summarise.text.contains('Cases by the last day: 2,520')"
