# The last rung is an agent's. Name the one that you have: claude, codex, gemini or opencode.
agents:
  default: { acp: claude }
