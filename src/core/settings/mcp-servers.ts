import * as z from 'zod/mini';
import { mapValues } from '../json/json.ts';
import { byVariable, command, environment, name, optional, required, secrets, text } from '../yaml/fields.ts';
import type { Place, YamlFile } from '../yaml/yaml-file.ts';
import { checkSecret, httpUrl, secretOf, secretReference } from './address.ts';

const local = z.strictObject({
  command: required(command, 'A server that speaks MCP on stdio. For one on HTTP, give "url" instead.'),
  args: optional(z.array(z.string()), "A list of the command's arguments."),
  env: optional(environment, 'Environment variables for the server.'),
  secrets: optional(secrets, 'Secrets for the server.'),
});

const remote = z.strictObject({
  url: required(httpUrl, 'The address of a server that speaks MCP over HTTP.'),
  headers: optional(z.record(text, z.union([z.string(), secretReference])), 'Headers: text, or { secret: NAME }.'),
  bearer: optional(secretReference, 'A bearer token, as { secret: NAME }.'),
});

/** The name of the MCP server that provides a turn's built-in tools. */
export const OWN_SERVER = 'countersign';

export const mcpServers = z.record(
  name.check(z.refine((key) => key !== OWN_SERVER, "That is the name of the turn's own tools. Choose another.")),
  z.union([local, remote]),
);

export type McpServer =
  | { kind: 'stdio'; command: string | string[]; env: Record<string, string>; secrets: Record<string, string> }
  | { kind: 'http'; url: string; headers: Record<string, string | { secret: string }>; bearer: string | undefined };

/** `at` is the position of the agent or the step that declares the servers. */
export function compileServers(
  file: YamlFile,
  at: Place,
  given: z.output<typeof mcpServers> = {},
): Record<string, McpServer> {
  return mapValues(given, (server, key): McpServer => {
    if ('url' in server) {
      const { url, headers = {}, bearer } = server;
      const place = [...at, 'mcp_servers', key];
      for (const [header, value] of Object.entries(headers)) checkSecret(file, [...place, 'headers', header], value);
      return { kind: 'http', url, headers, bearer: checkSecret(file, [...place, 'bearer'], bearer) };
    }
    const words = server.args ? [server.command, server.args].flat() : server.command;
    return { kind: 'stdio', command: words, env: server.env ?? {}, secrets: byVariable(server.secrets) };
  });
}

/** The names of the secrets that some servers are given. */
export function serverSecrets(servers: Record<string, McpServer>): string[] {
  return Object.values(servers).flatMap((server) =>
    server.kind === 'stdio'
      ? Object.values(server.secrets)
      : [...Object.values(server.headers).flatMap(secretOf), ...(server.bearer ? [server.bearer] : [])],
  );
}
