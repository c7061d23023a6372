description: Nothing is sent after a no
steps:
  sales: { files: { rates.json: { text: '{"units_per_day": 9, "products": [{"sku": "milk", "per_day": 9}]}' } } }
  plan: { json: [{ supplier: dairy, total: 12, lines: [{ cases: 1 }] }] }
  write: { files: { orders.md: { text: One case of milk } } }
answers: { sign: reject }
expect:
  status: stopped
  checks: ["steps.send.status == 'pending'"]
