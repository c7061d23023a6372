agents:
  default: { acp: claude } # or codex, gemini, opencode; or { model: anthropic/claude-sonnet-4-5 }
