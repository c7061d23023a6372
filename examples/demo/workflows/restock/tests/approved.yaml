description: Each supplier gets its order once a person has signed
steps:
  order: { files: { sent.json: { text: "{}" } } }
answers: { sign: approve }
expect:
  checks:
    - steps.plan.json.map(order, order.supplier) == ['dairy', 'grocer']
    - steps.write.files['orders.md'].contains('Whole milk')
    - size(steps.send.items) == 2
