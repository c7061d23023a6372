# yaml-language-server: $schema=.schemas/countersign.schema.json

# Steps with a `prompt` need an agent. "countersign doctor --agents" tries each.
# agents:
#   default: { acp: claude }                       # or codex, gemini, opencode
#   cheap: { model: anthropic/claude-haiku-4-5 }   # or openai/, google/; the key goes in .env
#   local: { model: qwen3, base_url: "http://localhost:11434/v1" }
#   other: { command: ./bin/my-agent }             # prompt on stdin, reply on stdout

sandbox: auto
