description: With nothing to order, nobody is asked
steps:
  sales: { files: { rates.json: { text: '{"units_per_day": 0, "products": [{"sku": "milk", "per_day": 0}]}' } } }
expect:
  checks: ["steps.plan.json == []", "steps.sign.status == 'pending'"]
