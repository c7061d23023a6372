import { useQuery } from '@tanstack/react-query';
import { Fragment, type ReactNode } from 'react';
import { IMMUTABLE } from '../../api/cache.ts';
import { request } from '../../api/client.ts';
import type { ChangedFile as Change } from '../../api/types.ts';
import { labelsOf, reveal, withoutFileHeader } from '../../lib/core.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Icon } from '../../ui/icon.tsx';
import { isImage } from '../file/file-views.tsx';
import { Diff } from './diff.tsx';
import { FileVersions } from './file-versions.tsx';
import { LineCounts } from './line-counts.tsx';

interface Props {
  id: string;
  change: Change;
  /** Undefined if it must be loaded from `url`. */
  text: string | undefined;
  url: string;
  isOpen: boolean;
  onToggle(): void;
}

/** One file of a diff. Its name and counts are always drawn, and the rest only while it is open. */
export function ChangedFile({ id, change, text, url, isOpen, onToggle }: Props): ReactNode {
  const hasPicture = isImage(change.path) && (change.before_bytes ?? change.after_bytes) !== null;
  return (
    <div className="change">
      <button id={id} type="button" className="file-name disclosure" aria-expanded={isOpen} onClick={onToggle}>
        <Icon name="chevron" />
        <ChangeSummary change={change} />
      </button>
      {isOpen && (change.binary || hasPicture) && <FileVersions change={change} url={url} />}
      {isOpen && !change.binary && (text === undefined ? <RemoteHunks url={url} /> : <Hunks text={text} />)}
    </div>
  );
}

export function ChangeSummary({ change }: { change: Change }): ReactNode {
  return (
    <>
      <span className="change-name">
        <code>{reveal(change.path)}</code>{' '}
        {labelsOf(change).map((label) => (
          <Fragment key={label}>
            <span className="tag">{reveal(label)}</span>{' '}
          </Fragment>
        ))}
      </span>
      {!change.binary && <LineCounts {...change} />}
    </>
  );
}

function RemoteHunks({ url }: { url: string }): ReactNode {
  const query = useQuery({ queryKey: [url], queryFn: async () => (await request(url)).text(), ...IMMUTABLE });
  return <Loaded query={query}>{(text) => <Hunks text={text} />}</Loaded>;
}

function Hunks({ text }: { text: string }): ReactNode {
  const hunks = withoutFileHeader(text);
  return hunks ? <Diff text={hunks} /> : <p className="padded muted">No line has changed.</p>;
}
