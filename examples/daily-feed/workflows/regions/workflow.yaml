# The files are in dati-regioni/ of github.com/pcm-dpc/COVID-19 (CC BY 4.0), as dpc-covid19-ita-regioni-YYYYMMDD.csv.
# Save some days as YYYY-MM-DD.csv, and then:
#   countersign run regions -i source=/full/path/of/days -i from=2020-03-28 -i to=2020-04-06
description: Fetch Italy's daily regional COVID-19 files, check each one, and summarise them

inputs:
  source:
    type: string
    description: A folder's full path, or a URL, with one YYYY-MM-DD.csv for each day
  from: { type: string, default: "2020-03-19" }
  to: { type: string, default: "2021-03-18" }

steps:
  - id: days
    run: node days.mjs
    env: { FROM: "${{ inputs.from }}", TO: "${{ inputs.to }}" }
    expect: { json: { type: array, minItems: 1 } }

  - id: each
    for_each: steps.days.json
    parallel: 4
    steps:
      - id: fetch
        run: |
          case "$SOURCE" in
            http://* | https://*) curl --fail --silent --show-error "$SOURCE/$DAY.csv" ;;
            *) cat "$SOURCE/$DAY.csv" ;;
          esac > "$STEP_OUTPUT_DIR/day.csv"
        env: { SOURCE: "${{ inputs.source }}", DAY: "${{ item }}" }
        retry: { attempts: 3, delay: 1s }
        timeout: 1m

      - id: check
        run: awk -f totals.awk
        stdin: ${{ steps.fetch.files['day.csv'] }}
        expect:
          json: { type: object, required: [day, regions, cases, deaths, in_hospital] }
          checks:
            - self.json.day == item
            - self.json.regions == 21
            - self.json.deaths > 0 && self.json.deaths < self.json.cases

  - id: summarise
    run: node summarise.mjs | tee "$STEP_OUTPUT_DIR/summary.md"
    stdin: ${{ steps.each.items.map(day, day.steps.check.json) }}
    expect: { files: { summary.md: {} } }

outcomes:
  - text: Every day was fetched and checked
    check: size(steps.each.items) == size(steps.days.json)
