import { type ReactNode, useState } from 'react';
import { formatBytes, reveal } from '../../lib/core.ts';
import { Icon } from '../../ui/icon.tsx';
import { MaskedNote } from './masked-note.tsx';

interface Props {
  name: string;
  bytes: number;
  isMasked: boolean;
  startsOpen: boolean;
  children: ReactNode;
}

/** A collapsible file. Its content is not fetched or rendered until it is opened. */
export function FileFrame({ name, bytes, isMasked, startsOpen, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div className="file">
      <button type="button" className="file-name disclosure" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name="chevron" />
        <code>{reveal(name)}</code>
        <small>
          {formatBytes(bytes)}
          {isMasked && ', masked'}
        </small>
      </button>
      {isOpen && children}
      {isOpen && isMasked && <MaskedNote />}
    </div>
  );
}
