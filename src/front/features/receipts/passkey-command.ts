import { PERSON_NAME } from '../../../core/access/people.ts';
import { CountersignError } from '../../../core/errors.ts';
import { count, suggest } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import * as receipts from '../../../features/receipts/index.ts';
import { requireProject } from '../../../host/project/require-project.ts';
import type { Command, Result } from '../../cli/command.ts';
import { lines, oneLine, paragraphs, table } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';

type Action = (session: Session, name: string | undefined) => Promise<Result>;

export const passkey: Command = {
  usage: 'passkey [action] [name]',
  summary: 'Invite someone to enrol a passkey for signed gates, list passkeys, or reset them',
  examples: ['passkey invite lead', 'passkey list', 'passkey reset lead'],
  run(session, [action = 'list', name]) {
    const act = ACTIONS.get(action);
    if (act) return act(session, name);
    throw new CountersignError('usage', `"passkey" has no action "${action}".`, {
      hint: suggest(action, [...ACTIONS.keys()]),
    });
  },
};

const invite: Action = async (session, given) => {
  const name = requireName(session, 'invite', given);
  requireProject(session.project);
  const app = await session.app({ create: true });
  const made = await receipts.invite(app, name, await session.caller());
  const text = (): string =>
    paragraphs(
      lines(`Sign in as ${name} at ${made.url} and enter this code:`, `  ${session.style.bold(made.code)}`),
      lines(
        `It works once, and expires ${relativeTime(made.expires_at, app.clock.now())}. Send it apart from the sign-in link.`,
        `For a sign-in link: ${session.command('token', 'create', name, '--sign-in')}`,
      ),
    );
  return { json: made, text };
};

const list: Action = async (session, name) => {
  const app = await session.app();
  const found = await receipts.passkeys(app, name);
  const rows = found.map((key) => [
    session.style.bold(oneLine(key.name)),
    oneLine(key.label),
    key.rp_id,
    relativeTime(key.enrolled_at, app.clock.now()),
  ]);
  const text = (): string =>
    rows.length > 0
      ? table([['NAME', 'PASSKEY', 'SITE', 'ENROLLED'].map(session.style.dim), ...rows])
      : paragraphs('No passkeys.', `Enrol one: ${session.command('passkey', 'invite', name ?? 'NAME')}`);
  return { json: found, text };
};

const reset: Action = async (session, given) => {
  const name = requireName(session, 'reset', given);
  const removed = await receipts.reset(await session.app(), name, await session.caller());
  const text = (): string =>
    paragraphs(
      `Removed ${count(removed, 'passkey')} of ${name}.`,
      `Enrol another: ${session.command('passkey', 'invite', name)}`,
    );
  return { json: { name, removed }, text };
};

const ACTIONS = new Map(Object.entries({ invite, list, reset }));

function requireName(session: Session, action: string, name: string | undefined): string {
  if (name && PERSON_NAME.test(name)) return name;
  throw new CountersignError('usage', 'Give the name that the person signs in with.', {
    hint: `For example: ${session.command('passkey', action, 'lead')}`,
  });
}
