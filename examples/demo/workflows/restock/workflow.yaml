description: Work out what the shop should order today, and send it once a person has signed
contract: "1.0"

inputs:
  cover_days: { type: number, default: 5, description: How many days of sales the shelves should hold }

steps:
  - id: sales
    description: Turn the till's export into units sold a day
    run: node sales.mjs data/till.csv > "$STEP_OUTPUT_DIR/rates.json"
    expect:
      files:
        rates.json:
          schema:
            type: object
            required: [units_per_day, products]
            properties:
              products: { type: array, minItems: 1, items: { type: object, required: [sku, per_day] } }
    metrics:
      units_per_day: { value: "self.files['rates.json'].units_per_day", goal: up }

  - id: plan
    description: Compare that with the shelves
    run: node plan.mjs data/stock.csv
    stdin: ${{ steps.sales.files['rates.json'].products }}
    env: { COVER_DAYS: "${{ inputs.cover_days }}" }
    expect:
      json: { type: array }
      checks:
        - self.json.all(order, order.lines.all(line, line.cases > 0))
        - self.json.all(order, order.total < 1000)

  - id: nothing-to-order
    when: size(steps.plan.json) == 0
    stop: succeeded

  - id: write
    run: node write-orders.mjs
    stdin: ${{ steps.plan.json }}
    expect: { files: { orders.md: {} } }

  - id: sign
    checkpoint: Send these ${{ size(steps.plan.json) }} orders?
    reviews: [write]
    options:
      - { id: approve, label: Send them, then: continue }
      - { id: reject, label: Send nothing, then: stop }

  - id: send
    for_each: steps.plan.json
    parallel: 2
    steps:
      - id: order
        description: A real shop would call its supplier here
        run: tee "$STATE_DIR/$COUNTERSIGN_RUN-$SUPPLIER.json" > "$STEP_OUTPUT_DIR/sent.json"
        stdin: ${{ item }}
        env: { SUPPLIER: "${{ item.supplier }}" }
        once: true

outcomes:
  - { text: A person approved the orders that were sent, consent: sign }
  - { text: Every supplier got its order, check: "steps.send.items.all(each, each.steps.order.status == 'succeeded')" }
