import { list } from '../text/words.ts';
import { covers, LOCAL_NAMES, type NetworkUse } from './allow-list.ts';
import { type Destination, formatDestination } from './hosts.ts';
import { isIp, scopeOf } from './ip.ts';

/** A refused connection. `address` is set if the host is listed but resolved to a private address that is not. */
export type Refusal = Destination & { address?: string };

/** How one connection went. */
export type Outcome =
  | ({ kind: 'reached' } & Destination)
  | ({ kind: 'refused' } & Refusal)
  | ({ kind: 'unreachable'; reason: string } & Destination);

/** The most hosts that are recorded for each outcome, so that a step cannot flood the journal. */
const MAX_HOSTS = 100;
const MAX_SUGGESTED = 10;

/** The coding agents' telemetry and update hosts. The agents work without them, so they are never suggested. */
const UNNEEDED = [
  ...['*.datadoghq.com', 'browser-intake-us5-datadoghq.com', '*.sentry.io', 'statsig.anthropic.com'],
  ...['downloads.claude.ai', 'play.googleapis.com', 'ab.chatgpt.com'],
];

/** The errors that programs print when they ignore the proxy, and so find no network. */
const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|resolve host|name resolution|translate host|UnknownHost|Network is unreachable|Connection refused|(Failed to|Could not|Couldn't|Can't) connect/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\b\D{0,30}(?::|port )(\d{2,5})\b/i;

/** The connections of one attempt. */
export class Connections {
  readonly #reached = new Set<string>();
  readonly #refused = new Map<string, Refusal>();
  readonly #unreachable = new Map<string, string>();

  note(outcome: Outcome): void {
    const { host } = outcome;
    if (outcome.kind === 'reached') this.#unreachable.delete(formatDestination(outcome));
    if (outcome.kind === 'reached' && this.#reached.size < MAX_HOSTS) this.#reached.add(host);
    if (outcome.kind === 'refused' && this.#refused.size < MAX_HOSTS)
      this.#refused.set(formatDestination(outcome), outcome);
    if (outcome.kind === 'unreachable' && this.#unreachable.size < MAX_SUGGESTED)
      this.#unreachable.set(formatDestination(outcome), outcome.reason);
  }

  get use(): NetworkUse {
    const refused = new Set([...this.#refused.values()].map(({ host }) => host));
    return { reached: [...this.#reached].sort(), refused: [...refused].sort() };
  }

  /**
   * Sentences to append to a failed attempt's `error`. `hosts` is its network list, and `owner` names the step or agent
   * that has that list.
   */
  advice(error: string, hosts: string[], owner: string): string[] {
    const line = (added: string[]): string =>
      `give ${owner} this line: network: [${[...new Set([...hosts, ...added])].map(asYaml).join(', ')}]`;
    const unreachable = [...this.#unreachable.values()];
    const refused = [...this.#refused.values()].filter((each) => !covers(UNNEEDED, each)).slice(0, MAX_SUGGESTED);
    if (refused.length > 0) {
      const names = list([...new Set(refused.map(describeRefusal))]);
      return [...unreachable, `Its network list refused ${names}. To allow that, ${line(refused.map(entryFor))}`];
    }
    if (unreachable.length > 0 || !NO_NETWORK.test(error)) return unreachable;
    const [, port] = LOCAL_PORT.exec(error) ?? [];
    return [
      port
        ? `Behind a network list it has a localhost of its own. To reach this machine's, ${line([`localhost:${port}`])}`
        : `Behind a network list only programs that use HTTPS_PROXY can connect. For others, give ${owner} this line: network: open`,
    ];
  }
}

function describeRefusal({ host, address }: Refusal): string {
  return address ? `${host} at the private address ${address}` : host;
}

/**
 * The list entry that would allow a refused connection. A private address is suggested only with the port that was
 * tried.
 */
function entryFor({ host, port, address }: Refusal): string {
  if (LOCAL_NAMES.includes(host)) return formatDestination({ host, port });
  const target = address ?? host;
  return isIp(target) && scopeOf(target) !== 'public' ? formatDestination({ host: target, port }) : host;
}

function asYaml(entry: string): string {
  return /^\w[\w./-]*(:\d+)?$/.test(entry) ? entry : JSON.stringify(entry);
}
