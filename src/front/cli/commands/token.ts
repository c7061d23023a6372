import { Option } from 'commander';
import { createToken, revokeLinks, revokeTokens, type TokenView, tokens } from '../../../app/access/tokens.ts';
import { SCOPES, type Scope } from '../../../core/access/access.ts';
import { DEFAULT_PORT, localUrl, signInLink } from '../../../core/access/local-address.ts';
import { PERSON_NAME } from '../../../core/access/people.ts';
import { CountersignError } from '../../../core/errors.ts';
import { count, suggest } from '../../../core/text/words.ts';
import { parseDuration, relativeTime } from '../../../core/time/duration.ts';
import { requireProject } from '../../../host/project/require-project.ts';
import type { Command, Result } from '../command.ts';
import { oneLine, paragraphs, table } from '../render/text.ts';
import type { Session } from '../session.ts';

interface Options {
  scope: Scope;
  expires?: string;
  signIn?: boolean;
  all?: boolean;
  links?: boolean;
}

type Action = (session: Session, name: string | undefined, options: Options) => Promise<Result>;

export const token: Command<Options> = {
  usage: 'token [action] [name]',
  summary: 'Create, list or revoke the tokens that the API and the console take',
  examples: ['token create ci --scope trigger', 'token create phone --sign-in', 'token list', 'token revoke ci'],
  options: (parser) =>
    parser
      .addOption(new Option('--scope <scope>', 'create: what the token may do').choices(SCOPES).default('full'))
      .option('--expires <duration>', 'create: how long it lasts, such as 90d')
      .option('--sign-in', 'create: make it a link that signs a browser in')
      .option('--all', 'list: revoked and expired tokens too')
      .option('--links', 'revoke: every decision link and signal link made so far'),
  run(session, [action = 'list', name], options) {
    const act = ACTIONS.get(action);
    if (!act) throw usage(`"token" has no action "${action}".`, suggest(action, [...ACTIONS.keys()]));
    return act(session, name, options);
  },
};

const create: Action = async (session, name, { scope, expires, signIn }) => {
  if (!name || !PERSON_NAME.test(name)) {
    const hint = `The record shows it beside what the token does. For example: ${session.command('token', 'create', 'ci')}`;
    throw usage('A token needs a name of up to 100 letters, digits, ".", "@", "-" and "_".', hint);
  }
  const lifeMs = expires === undefined ? undefined : parseDuration(expires);
  if (expires !== undefined && !lifeMs) throw usage(`"${expires}" is not a duration.`, 'Write one such as 8h or 90d.');
  if (signIn && scope === 'trigger')
    throw usage('The console needs to read, and a trigger token cannot.', 'Use --scope read, answer or full.');

  requireProject(session.project);
  const app = await session.app({ create: true });
  const base = signIn && (app.settings().publicUrl ?? localUrl(DEFAULT_PORT));
  const made = await createToken(app, { name, scope, signIn, lifeMs }, await session.caller());
  const url = base ? signInLink(base, made.token) : null;
  // This goes to stderr, so that $(countersign token create ci) captures only the token.
  if (!session.json) session.warn(`Made "${name}", with the scope ${scope}. Copy it now: only its hash is kept.`);
  return { json: { ...made, url }, text: () => url ?? made.token };
};

const list: Action = async (session, _name, { all }) => {
  const app = await session.app();
  const found = await tokens(app, { all });
  const row = ({ id, name, scope, sign_in, status, created_at, expires_at }: TokenView): string[] => [
    session.style.bold(oneLine(name)),
    id,
    scope,
    sign_in ? 'sign-in' : 'api',
    relativeTime(created_at, app.clock.now()),
    status !== 'active' ? status : expires_at ? relativeTime(expires_at, app.clock.now()) : 'never',
  ];
  const text = (): string =>
    found.length > 0
      ? table([['NAME', 'ID', 'SCOPE', 'KIND', 'MADE', 'EXPIRES'].map(session.style.dim), ...found.map(row)])
      : paragraphs('No tokens.', `Make one: ${session.command('token', 'create', 'NAME')}`);
  return { json: found, text };
};

const revoke: Action = async (session, name, { links }) => {
  if (Boolean(links) === (name !== undefined))
    throw usage('Name one token, or give --links.', `See them with: ${session.command('token', 'list')}`);
  const app = await session.app();
  if (name === undefined) {
    await revokeLinks(app, await session.caller());
    return {
      json: { links: 'revoked' },
      text: () => 'Every decision link and signal link made so far has stopped working.',
    };
  }
  const revoked = await revokeTokens(app, name, await session.caller());
  return { json: revoked, text: () => `Revoked ${count(revoked.length, 'token')}.` };
};

const ACTIONS = new Map(Object.entries({ create, list, revoke }));

function usage(message: string, hint: string): CountersignError {
  return new CountersignError('usage', message, { hint });
}
