import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Verification } from '../../../src/features/receipts/index.ts';
import { get, path, post } from '../../api/client.ts';
import type { RunView } from '../../api/types.ts';
import { ErrorNotice } from '../../ui/feedback/error-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Card } from '../../ui/layout/card.tsx';

export function ReceiptCard({ run }: { run: RunView }): ReactNode {
  const address = path`/api/runs/${run.id}/receipt`;
  const download = useMutation({ mutationFn: (fetchAndSave: () => Promise<void>) => fetchAndSave() });
  const check = useMutation({
    mutationFn: async (file: File) =>
      post<Verification>('/api/verify', { receipt: await get(address), sha256: [await sha256Of(file)] }),
  });
  const saveReceipt = async (): Promise<void> =>
    save(`${run.id}.receipt.json`, `${JSON.stringify(await get(address), null, 2)}\n`);
  const saveKey = async (): Promise<void> =>
    save('countersign.pub', (await get<{ public_key: string }>('/api/key')).public_key);

  if (!run.decisions.some(({ kind, status }) => kind === 'checkpoint' && status === 'decided')) return null;
  return (
    <Card title="Receipt" isPadded>
      <p>
        A signed statement of who approved which bytes. Anyone who has the public key can check it with{' '}
        <code>countersign verify</code>.
      </p>
      <div className="actions">
        <button type="button" className="button" onClick={() => download.mutate(saveReceipt)}>
          Download the receipt
        </button>
        <button type="button" className="button" onClick={() => download.mutate(saveKey)}>
          Download the public key
        </button>
      </div>
      <label className="field">
        <span>
          Check that a file was approved <small>only its hash is sent</small>
        </span>
        <input type="file" onChange={({ target }) => target.files?.[0] && check.mutate(target.files[0])} />
      </label>
      <ErrorNotice error={download.error ?? check.error} />
      {check.data && (
        <Notice
          tone={check.data.ok ? 'good' : 'bad'}
          title={check.data.ok ? 'It was approved' : 'It does not verify'}
          isAlert
        >
          {check.data.reason ?? `The receipt has it as ${check.data.artifacts[0]?.subject}.`}
        </Notice>
      )}
    </Card>
  );
}

function save(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function sha256Of(file: File): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
