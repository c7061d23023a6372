import * as z from 'zod/mini';
import { optional, required } from '../../../core/yaml/fields.ts';
import { actor, comments, masked, maybe, side, string, time } from './schemas.ts';

const maybeSize = z.nullable(z.int());

const changes = z.array(
  z.object({
    path: string,
    old_path: string,
    status: z.enum(['added', 'deleted', 'renamed', 'modified']),
    added: z.int(),
    removed: z.int(),
    binary: z.boolean(),
    mode: maybe,
    folded: z.nullable(z.enum(['generated', 'large'])),
    notes: z.array(string),
    range: required(z.nullable(z.array(z.int())), 'Where its diff is in `text`. Null if it must be loaded.'),
    before_bytes: maybeSize,
    after_bytes: maybeSize,
  }),
);

export const shownFile = z.object({
  name: string,
  bytes: z.int(),
  text: required(maybe, 'Null if it is not text.'),
  truncated: z.boolean(),
  masked,
  changes: optional(changes, 'For a diff, every file that it changes.'),
});

export const earlierAnswers = required(
  z.array(z.object({ decision: string, option: string, label: string, note: maybe, comments, at: time, by: actor })),
  'The answers that the same gate got before.',
);

export const since = required(
  z.nullable(
    z.object({
      decision: string,
      opened_at: time,
      seen_by_caller: z.boolean(),
      items: z.array(
        z.object({
          name: string,
          difference: z.enum(['changed', 'same', 'elsewhere', 'unavailable']),
          diff: z.nullable(z.object({ text: string, changes })),
        }),
      ),
    }),
  ),
  'What has changed since the version that the caller last saw.',
);

export const checks = required(
  z.array(
    z.object({
      step: string,
      path: string,
      check: maybe,
      passed: z.boolean(),
      ran_on: z.enum(['this', 'earlier', 'unknown']),
    }),
  ),
  'The checks that ran before the question, and on which version of the content.',
);

export const givenComment = z.strictObject({
  item: optional(z.int(), 'Its index in `content`, if several items have a file of this name.'),
  file: string,
  line: z.int(),
  side: optional(side, 'In a diff, the version that `line` counts in. The default is after.'),
  text: string,
});
