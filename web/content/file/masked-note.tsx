import type { ReactNode } from 'react';
import { Icon } from '../../ui/icon.tsx';

export function MaskedNote(): ReactNode {
  return (
    <p className="file-warning">
      <Icon name="warning" /> This is masked: *** stands for a secret, and the real content has its value there.
    </p>
  );
}
