import { tokenHolder } from '../../../app/access/tokens.ts';
import type { Actor, Viewer } from '../../../core/access/actor.ts';
import { approvalRulesOf } from '../../../core/decisions/approvers.ts';
import { sha256 } from '../../../core/hash.ts';
import { checkLink } from '../../../runtime/decisions/link.ts';
import { readDecision } from '../../../runtime/decisions/record.ts';
import { HttpError } from '../responses/errors.ts';
import type { Context, Site } from '../site.ts';

/** A link in a shared channel names nobody. It can answer only a gate that has no rules about who answers. */
export const LINK_HOLDER: Actor = { kind: 'person', name: 'a holder of its link', channel: 'web' };

export interface Link {
  decision: string;
  key: string;
  /** The person that it was sent to, if it was sent to one. */
  person: string | undefined;
}

export async function readLink({ app, auth }: Site, c: Context): Promise<Link> {
  const decision = c.req.param('decision') ?? '';
  const key = c.req.query('key') ?? '';
  const checked = await checkLink(app, decision, key);
  if (checked.state === 'good') return { decision, key, person: checked.person };
  const hint = 'If the decision is still open, it is in the console and in "countersign inbox".';
  if (checked.state === 'expired') throw new HttpError(410, 'link_expired', 'This link has expired.', { hint });
  throw auth.fail('bad_link', 'This link is incomplete, or has been revoked.', hint);
}

/** Who is using a link. If the gate needs a name and the link has none, that is whoever this browser is signed in as. */
export async function visitorOf({ app, auth }: Site, c: Context, { decision, key, person }: Link): Promise<Viewer> {
  // The key is a secret, so the record names the link by a hash of it.
  const via = sha256(key).slice(0, 16);
  if (person !== undefined) return { kind: 'person', name: person, channel: 'web', via };
  const asked = await readDecision(app.store, decision);
  if (asked.status !== 'open' || !approvalRulesOf(asked)) return { ...LINK_HOLDER, via };
  const credential = await auth.identify(c);
  const { token, channel } = credential;
  if (token.scope !== 'full' && token.scope !== 'answer') {
    const hint = 'Sign in with a token that has the scope answer or full.';
    throw new HttpError(403, 'scope', `The token "${token.name}" has the scope ${token.scope}, which cannot answer.`, {
      hint,
    });
  }
  return { ...(await tokenHolder(app, token, channel)), via: channel === 'web' ? credential.session : token.id };
}
