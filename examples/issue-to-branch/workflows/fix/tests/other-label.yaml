description: Any other label starts nothing
event:
  type: issues
  body: { action: labeled, label: { name: bug } }
expect: { status: passed_over }
