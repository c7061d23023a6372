# yaml-language-server: $schema=.schemas/countersign.schema.json

# Steps with a `prompt` need an agent. This one is any program that reads the
# prompt on stdin and replies on stdout:
#
# agents:
#   default: { command: ./bin/my-agent }

sandbox: auto
