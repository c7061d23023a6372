description: A security release is added to the list
event: { item: { version: 1.0.1, security: true } }
expect:
  files:
    $STATE_DIR/releases.txt: { text: Security release 1.0.1 }
