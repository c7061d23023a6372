import type { ReactNode } from 'react';
import { withSessionKey } from '../../api/client.ts';
import { Icon } from '../../ui/icon.tsx';

export function DownloadLink({ name, url }: { name: string; url: string }): ReactNode {
  return (
    <a className="icon-button" href={withSessionKey(url, { download: true })} aria-label={`Download ${name}`} download>
      <Icon name="download" />
    </a>
  );
}
