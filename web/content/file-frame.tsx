import { type ReactNode, useState } from 'react';
import { formatBytes, reveal } from '../lib/core.ts';
import { Icon } from '../ui/icon.tsx';
import { MaskedNote } from './masked-note.tsx';

interface Props {
  name: string;
  bytes: number;
  isMasked: boolean;
  startsOpen: boolean;
  children: ReactNode;
}

/** A file that folds. What is in it is neither read nor drawn until it opens. */
export function FileFrame({ name, bytes, isMasked, startsOpen, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div className="file">
      <button type="button" className="file-name fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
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
