description: Any other release starts no run
event: { item: { version: 1.1.0, security: false } }
expect: { status: passed_over }
