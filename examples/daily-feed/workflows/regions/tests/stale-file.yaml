description: A feed that serves yesterday's file fails the run, and nothing is summed up
inputs: { source: "https://example.com/days", from: "2020-03-20", to: "2020-03-20" }
steps:
  days: { json: ["2020-03-20"] }
  fetch: { files: { day.csv: fixtures/2020-03-19.csv } }
expect:
  status: failed
  checks:
    - run.error.contains('self.json.day == item')
    - steps.summarise.status == 'pending'
