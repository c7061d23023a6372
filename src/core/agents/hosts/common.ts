import stripJsonComments from 'strip-json-comments';
import { isObject, tryParseJson } from '../../json/json.ts';
import { destinationOf, formatDestination } from '../../network/hosts.ts';

export type Variables = Record<string, string | undefined>;

/** The inputs that decide which provider a coding agent uses. None of them comes from the work folder. */
export interface AgentSetUp {
  env: Variables;
  model: string | undefined;
  /** Reads one of the login or settings files that the agent's profile lists. */
  ownFile(name: string): string | undefined;
  /** The text of any other file. A relative path is from the user's home. */
  file(path: string): string | undefined;
}

export const GOOGLE_LOGIN = https('oauth2.googleapis.com', 'sts.googleapis.com', 'iamcredentials.googleapis.com');

/** Network list entries for these hosts, on port 443 only. */
export function https(...hosts: string[]): string[] {
  return hostsOf(...hosts.map((host) => `https://${host}`));
}

/** Network list entries for the values that are URLs. Other values are ignored. */
export function hostsOf(...values: unknown[]): string[] {
  return values.flatMap((url) => (typeof url === 'string' && destinationOf(url)) || []).map(formatDestination);
}

/** The host of a base URL, or else the usual ones. */
export function hostsOr(baseUrl: unknown, usual: string[]): string[] {
  const given = hostsOf(baseUrl);
  return given.length > 0 ? given : usual;
}

export function valuesNamed(env: Variables, name: RegExp): string[] {
  return Object.entries(env).flatMap(([key, value]) => (value && name.test(key) ? value : []));
}

export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value ?? '');
}

/** Parses an agent's settings file, which is JSON that may have comments and trailing commas. */
export function parseSettings(text: string | undefined): unknown {
  return tryParseJson(stripJsonComments(text ?? '', { trailingCommas: true }), 'rounded');
}

export function objectAt(value: unknown, ...path: string[]): Record<string, unknown> {
  const found = path.reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
  return isObject(found) ? found : {};
}

/** The values of the given keys in each server's settings. */
export function serverUrls(servers: Record<string, unknown>, ...keys: string[]): unknown[] {
  return Object.values(servers).flatMap((server) => keys.map((key) => objectAt(server)[key]));
}

export function awsRegion(env: Variables): string {
  return env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1';
}

export function awsLogin(region: string): string[] {
  return https('sts.amazonaws.com', ...['sts', 'oidc', 'portal.sso'].map((name) => `${name}.${region}.amazonaws.com`));
}

export function bedrock(region: string): string[] {
  const classic = ['bedrock-runtime', 'bedrock'].map((name) => `${name}.${region}.amazonaws.com`);
  return https(...classic, `bedrock-mantle.${region}.api.aws`);
}

export function vertex(region: string): string[] {
  if (region === 'global') return https('aiplatform.googleapis.com');
  return https(
    /^(us|eu)$/.test(region) ? `aiplatform.${region}.rep.googleapis.com` : `${region}-aiplatform.googleapis.com`,
  );
}
