agents:
  default: { acp: claude } # or codex, gemini, opencode; or { model: anthropic/claude-sonnet-4-5 }

# Your tunnel to "countersign serve --hooks-port 7421". GitHub sends its deliveries there, and CI its result.
# hooks_url: https://hooks.example.com
