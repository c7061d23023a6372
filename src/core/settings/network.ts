import * as z from 'zod/mini';
import { covers } from '../network/allow-list.ts';
import { destinationOf, parsePattern } from '../network/hosts.ts';
import type { TaskStep } from '../workflow/workflow.ts';
import { texts } from '../yaml/fields.ts';
import type { Place, YamlFile } from '../yaml/yaml-file.ts';
import type { Agent } from './agent-settings.ts';

// This is not an enum, because an enum's error would offer only these two words and not mention that a list is allowed.
const word = z.string().check(z.regex(/^(open|none)$/, 'Write open, none, or a list such as [api.example.com].'));

export const network = z.union([word, texts]);

/** A `network` key. `none` is the empty list. */
export type NetworkSetting = 'open' | string[];

/** The `network` that a step or its agent declares, if either does. */
export function declaredNetwork(step: TaskStep, agents: Map<string, Agent>): NetworkSetting | undefined {
  return step.network ?? (step.kind === 'agent' ? agents.get(step.agent)?.network : undefined);
}

/** What a step may reach, apart from an agent's tools, provider and MCP servers. */
export function ownNetwork(step: TaskStep, agents: Map<string, Agent>): NetworkSetting {
  switch (step.kind) {
    case 'checkout':
    case 'run':
      return step.network ?? 'open';
    case 'agent':
      return step.network ?? agentNetwork(agents.get(step.agent));
  }
}

/** What an agent may reach if its step has no `network`. */
export function agentNetwork(agent: Agent | undefined): NetworkSetting {
  return agent?.network ?? (agent?.kind === 'command' ? 'open' : []);
}

/** `at` is the position of the agent or the step that declares `network`. */
export function compileNetwork(
  file: YamlFile,
  at: Place,
  spec: { network?: z.output<typeof network> | undefined; sandbox?: boolean | undefined },
): NetworkSetting | undefined {
  const given = spec.network;
  if (given === undefined || given === 'open') return given;
  if (spec.sandbox === false) {
    const problem = 'Only the sandbox can limit the network, and this step has "sandbox: false".';
    file.report({ at: [...at, 'network'], rule: 'network', problem, fix: 'Remove one of the two.' });
  }
  if (typeof given === 'string') return [];
  for (const [index, entry] of given.entries()) {
    const fault = faultIn(entry, given);
    if (fault) file.report({ at: [...at, 'network', index], rule: 'network', ...fault });
  }
  return given;
}

function faultIn(entry: string, list: string[]): { problem: string; fix: string; severity?: 'warning' } | undefined {
  if (/^(open|none|\*)$/.test(entry))
    return { problem: `"${entry}" is not a host.`, fix: `Write "network: ${entry === 'none' ? entry : 'open'}".` };
  const pattern = parsePattern(entry);
  if (!pattern) return misspelling(entry);
  if (pattern.host !== 'localhost' || pattern.port || covers(list, { host: '127.0.0.1', port: 0 })) return undefined;
  return {
    severity: 'warning',
    problem: '"localhost" alone opens nothing, since it is a name for a private address.',
    fix: 'Give its port, as in localhost:5432. To open every port of this machine, list 127.0.0.1 too.',
  };
}

function misspelling(entry: string): { problem: string; fix: string } {
  if (entry.includes('${{'))
    return { problem: 'A host cannot come from an expression.', fix: 'List each host that the step may reach.' };
  // A URL may have a password in it, so it is not quoted.
  const [, inUrl] = /^(?:[\w+]+:\/\/)?(?:[^/@]*@)?(\[[^\]]+\]|[^/:]+)/.exec(entry) ?? [];
  if (inUrl && /[/@]/.test(entry) && !/^[\d.]+\/\d+$/.test(entry) && parsePattern(inUrl)) {
    const { port } = (URL.parse(entry)?.port && destinationOf(entry)) || {};
    return { problem: 'This is a URL, and the list takes hosts.', fix: `Write "${inUrl}${port ? `:${port}` : ''}".` };
  }
  const problem = `"${entry}" is not a host.`;
  if (/^\.\w|\*/.test(entry) && !/^\*\.[^*]+$/.test(entry))
    return { problem, fix: 'A wildcard is a "*." at the start, as in "*.example.org".' };
  if (/[\s,]/.test(entry)) return { problem, fix: 'Give each host its own item in the list.' };
  return {
    problem,
    fix: 'Give a name or an IP address, with a port from 1 to 65535 if you like, or a range such as 10.0.0.0/8.',
  };
}
