description: Record each new security release in a feed

on:
  - poll: cat feed.json
    every: 10s
    key: item.version
    when: item.security
    inputs: { version: "${{ item.version }}" }

inputs:
  version: { type: string }

steps:
  - id: record
    run: echo "Security release $VERSION" | tee -a "$STATE_DIR/releases.txt"
    env: { VERSION: "${{ inputs.version }}" }
