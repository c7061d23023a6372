import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { cache } from '../../api/cache.ts';
import { post } from '../../api/client.ts';
import { useSession } from '../../api/queries.ts';
import { ErrorNotice } from '../../ui/feedback/error-notice.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { createPasskey, sign } from './ceremony.ts';

/** A further passkey takes two presses, because Safari starts WebAuthn only from a click. */
export function EnrolForm({ isFirst }: { isFirst: boolean }): ReactNode {
  const name = useSession().data?.name;
  const [label, setLabel] = useState('');
  const [code, setCode] = useState('');
  const [unconfirmed, setUnconfirmed] = useState<object>();
  const step = useMutation({
    async mutationFn() {
      const made = unconfirmed ?? (await createPasskey(await post('/api/passkeys/begin', { code })));
      if (!isFirst && !unconfirmed) return setUnconfirmed(made);
      const allowedBy = isFirst ? { code } : { signature: await sign(await post('/api/passkeys/confirm', made)) };
      await post('/api/passkeys', { ...made, ...allowedBy, label: label.trim() || 'A passkey' });
      await cache.invalidateQueries();
    },
    onError: () => setUnconfirmed(undefined),
  });
  return (
    <Card title={isFirst ? 'Enrol a passkey' : 'Add another'}>
      <form
        className="padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!step.isPending) step.mutate();
        }}
      >
        {isFirst && (
          <label className="field">
            <span>
              Enrolment code <small>from “countersign passkey invite {name}”</small>
            </span>
            <input
              required
              autoComplete="off"
              autoCapitalize="none"
              value={code}
              onChange={({ target }) => setCode(target.value)}
            />
          </label>
        )}
        <label className="field">
          <span>
            Device <small>optional</small>
          </span>
          <input maxLength={60} value={label} onChange={({ target }) => setLabel(target.value)} />
        </label>
        <ErrorNotice error={step.error} />
        <button type="submit" className="button primary large" aria-disabled={step.isPending}>
          {unconfirmed ? 'Confirm with a passkey that you already have' : 'Create a passkey'}
        </button>
        <small>The record will show this, and a notice is sent.</small>
      </form>
    </Card>
  );
}
