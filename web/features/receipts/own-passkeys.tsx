import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import type { PasskeyView } from '../../../src/features/receipts/index.ts';
import { withSessionKey } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { Notice } from '../../ui/feedback/notice.tsx';

export interface OwnPasskeys {
  /** The origin at which passkeys work. */
  url: string;
  passkeys: PasskeyView[];
}

export function useOwnPasskeys(): UseQueryResult<OwnPasskeys> {
  return useGet('/api/passkeys');
}

/** Leads to this same page at the address where passkeys work. From 127.0.0.1 to `localhost`, the sign-in goes along. */
export function GoToPasskeySite({ url }: { url: string }): ReactNode {
  const { hostname, port, pathname } = location;
  const isSameServer = hostname === '127.0.0.1' && url === `http://localhost:${port}`;
  useEffect(() => {
    if (isSameServer) location.replace(withSessionKey('/to-localhost', { page: pathname }));
  }, [isSameServer, pathname]);
  return (
    <Notice tone="info" title={`Passkeys work only at ${url}`}>
      <a href={url + pathname}>Open this page there</a>
    </Notice>
  );
}
