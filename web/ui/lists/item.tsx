import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Icon, type IconName } from '../icon.tsx';
import type { Tone } from '../status/status-styles.ts';
import { NamedText } from '../text/linked-text.tsx';

interface Props {
  href: string;
  icon: IconName;
  tone: Tone;
  title: string;
  details: ReactNode[];
  aside?: ReactNode;
}

/** A row in a list. The whole row is a link. */
export function Item({ href, icon, tone, title, details, aside }: Props): ReactNode {
  return (
    <li className="item">
      <span className={`item-icon ${tone}`}>
        <Icon name={icon} />
      </span>
      <div className="lines">
        <Link href={href} className="item-title">
          <NamedText text={title.slice(0, 400)} />
        </Link>
        <small className="dotted">{details.map((detail, index) => detail && <span key={index}>{detail}</span>)}</small>
      </div>
      {aside && <div className="item-aside">{aside}</div>}
      <Icon name="chevron" />
    </li>
  );
}
