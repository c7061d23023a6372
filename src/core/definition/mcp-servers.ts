import * as z from 'zod/mini';
import { mapValues } from '../json.ts';
import { environment, name, optional, required, secretNames, secrets, text, texts } from './fields.ts';

export const commandWords = z.union([text, texts.check(z.minLength(1))]);
export const secretValue = z.strictObject({ secret: required(text, "A secret's name.") });
export const httpUrl = z
  .string()
  .check(z.refine((url) => /^https?:\/\//.test(url) && URL.canParse(url), 'Start it with http:// or https://.'));

const local = z.strictObject({
  command: required(commandWords, 'A server that speaks MCP on stdio. For one on HTTP, give "url" instead.'),
  args: optional(z.array(z.string()), "A list of the command's arguments."),
  env: optional(environment, 'Environment variables for the server.'),
  secrets: optional(secrets, 'Secrets for the server.'),
});

const remote = z.strictObject({
  url: required(httpUrl, 'The address of a server that speaks MCP over HTTP.'),
  headers: optional(z.record(text, z.union([z.string(), secretValue])), 'Headers: text, or { secret: NAME }.'),
  bearer: optional(secretValue, 'A bearer token, as { secret: NAME }.'),
});

/** The server that holds a turn's own tools. */
export const OWN_SERVER = 'countersign';

export const mcpServers = z.record(
  name.check(z.refine((key) => key !== OWN_SERVER, "That is the name of the turn's own tools. Choose another.")),
  z.union([local, remote]),
);

export type McpServer =
  | { kind: 'stdio'; command: string | string[]; env: Record<string, string>; secrets: Record<string, string> }
  | { kind: 'http'; url: string; headers: Record<string, string | { secret: string }>; bearer: string | undefined };

export function compileServers(given: z.output<typeof mcpServers> = {}): Record<string, McpServer> {
  return mapValues(given, (server): McpServer => {
    if ('url' in server)
      return { kind: 'http', url: server.url, headers: server.headers ?? {}, bearer: server.bearer?.secret };
    const command = server.args ? [server.command, server.args].flat() : server.command;
    return { kind: 'stdio', command, env: server.env ?? {}, secrets: secretNames(server.secrets) };
  });
}

/** The names of the secrets that some servers are given. */
export function serverSecrets(servers: Record<string, McpServer>): string[] {
  return Object.values(servers).flatMap((server) =>
    server.kind === 'stdio'
      ? Object.values(server.secrets)
      : [
          ...Object.values(server.headers).flatMap((value) => (typeof value === 'string' ? [] : value.secret)),
          ...(server.bearer ? [server.bearer] : []),
        ],
  );
}
