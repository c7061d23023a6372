import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Notice } from '../../ui/feedback/notice.tsx';
import { GoToPasskeySite, useOwnPasskeys } from './own-passkeys.tsx';

export function SigningNotice(): ReactNode {
  const { data } = useOwnPasskeys();
  if (!data) return null;
  if (data.url !== location.origin) return <GoToPasskeySite url={data.url} />;
  const hasPasskey = data.passkeys.length > 0;
  return (
    <Notice tone={hasPasskey ? 'info' : 'warn'} title="This answer needs your passkey">
      <Link href="/passkeys">{hasPasskey ? 'See your passkeys' : 'You have none yet. Enrol one'}</Link>
    </Notice>
  );
}
