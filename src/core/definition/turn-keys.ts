import * as z from 'zod/mini';
import type { Computed } from '../expression/expression.ts';
import { TEMPLATE_OPENING } from '../expression/template.ts';
import type { Allowance } from '../journal/trace.ts';
import { optional, positiveInt, text, texts } from './fields.ts';
import { compileServers, type McpServer, mcpServers } from './mcp-servers.ts';
import type { Reader } from './reader.ts';
import type { StepBase } from './workflow.ts';

export const budget = z
  .strictObject({
    tokens: optional(positiveInt, 'The most tokens, input and output together.'),
    usd: optional(z.number().check(z.gt(0)), 'The most US dollars, where the agent reports its cost.'),
  })
  .check(z.refine(({ tokens, usd }) => (tokens ?? usd) !== undefined, 'Give "tokens", "usd" or both.'));

/** The keys that only an agent's step takes. */
export const turnKeys = {
  writes: optional(z.union([texts, text]), "Files or folders that the agent may change, from the workflow's folder."),
  instructions: optional(z.union([texts, text]), "Files to add to the agent's context, from the workflow's folder."),
  mcp_servers: optional(mcpServers, "MCP servers for this step, beside the agent's own."),
  budget: optional(budget, 'What the step may use, over all its attempts: { tokens, usd }.'),
};

export interface TurnOptions {
  writes: Computed[];
  instructions: Computed[];
  mcpServers: Record<string, McpServer>;
  budget: Allowance | undefined;
}

type Spec = z.output<z.ZodMiniObject<typeof turnKeys>>;

export function compileTurnOptions(reader: Reader, { at, list }: StepBase, spec: Spec): TurnOptions {
  const paths = (key: 'writes' | 'instructions'): Computed[] =>
    [spec[key] ?? []].flat().map((path, index) => reader.value(path, [...at, key, index], { list }));
  // A file that is named outright is checked now, and a run keeps it as it keeps its prompts.
  for (const [index, path] of [spec.instructions ?? []].flat().entries()) {
    const found = path.includes(TEMPLATE_OPENING) ? undefined : reader.readFile(path);
    if (!found || !('error' in found)) continue;
    const fix =
      "Give a path from the workflow's folder. For a file that an earlier step makes, give it through ${{ }}.";
    reader.file.report({ at: [...at, 'instructions', index], rule: 'missing-file', problem: found.error, fix });
  }
  return {
    writes: paths('writes'),
    instructions: paths('instructions'),
    mcpServers: compileServers(spec.mcp_servers),
    budget: spec.budget,
  };
}
