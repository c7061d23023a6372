import * as z from 'zod/mini';
import { network } from '../../../../core/settings/network.ts';
import type { Compiled } from '../../../../core/workflow/compile/compile.ts';
import { anyValue, duration, environment, name, optional, secrets, text } from '../../../../core/yaml/fields.ts';
import type { Place } from '../../../../core/yaml/yaml-file.ts';
import { OVERLAPS } from '../overlap.ts';

export const EVENT_KINDS = ['webhook', 'files', 'after', 'poll'] as const;
export const SENDER_NAMES = ['github', 'gitlab', 'slack', 'standard', 'bearer'] as const;

const runEnd = z.enum(['succeeded', 'failed', 'stopped', 'cancelled', 'blocked']);

const entry = z.strictObject({
  webhook: optional(
    z.enum(SENDER_NAMES),
    'Who sends deliveries to /hooks/WORKFLOW, which decides how they are verified.',
  ),
  files: optional(text, "A glob, from the workflow's folder. Each new or changed file starts a run."),
  after: optional(text, 'A workflow. The end of each of its runs starts a run of this one.'),
  poll: optional(text, 'A command that prints a JSON list. Each item with a new key starts a run.'),
  when: optional(text, 'A condition on the event. If it is false, no run starts.'),
  inputs: optional(z.record(name, anyValue), "The run's inputs. Text may contain ${{ }}."),
  overlap: optional(z.enum(OVERLAPS), 'What to do if a run is still active. The default is queue.'),
  secret: optional(text, 'For a webhook: the name of the secret that the sender also has.'),
  settle: optional(duration, 'For files: how long a file must stay unchanged. The default is 5s.'),
  catch_up: optional(
    z.enum(['all', 'none']),
    "Whether files or items that already exist start runs. Files do by default, and a poll's items do not.",
  ),
  status: optional(
    z.union([z.array(runEnd).check(z.minLength(1)), runEnd]),
    'For after: the statuses that start a run. The default is succeeded.',
  ),
  every: optional(duration, 'For a poll: how often to run it. The default is 5m.'),
  key: optional(text, 'For a poll: an expression that identifies an item. The default is the whole item.'),
  env: optional(environment, "For a poll: the command's variables."),
  secrets: optional(secrets, 'For a poll: secrets to pass as variables.'),
  network: optional(network, 'For a poll: a list of the hosts that it may reach, or open or none.'),
  timeout: optional(duration, 'For a poll: how long the command may take. The default is 5m.'),
});

export type WrittenTrigger = z.output<typeof entry>;

export const ON_KEYS = {
  on: optional(
    z.union([z.array(entry), entry]),
    'A list of the events that start a run: webhook, files, after or poll. A cron line goes under "schedule:".',
  ),
};

/** The entries of `on` as a workflow's file has them, each with its place there. */
export function writtenTriggers({ spec }: Compiled): { at: Place; written: WrittenTrigger }[] {
  const { on = [] } = spec as z.output<z.ZodMiniObject<typeof ON_KEYS>>;
  return [on].flat().map((written, index) => ({ at: Array.isArray(on) ? ['on', index] : ['on'], written }));
}
