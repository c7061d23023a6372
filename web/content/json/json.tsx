import { type ReactNode, useMemo } from 'react';
import { reveal } from '../../lib/core.ts';
import { PlainText } from '../plain-text.tsx';
import { indentJson } from './json-text.ts';

export function Json({ text }: { text: string }): ReactNode {
  const indented = useMemo(() => indentJson(text), [text]);
  return indented === undefined ? <PlainText text={text} /> : <PlainText text={indented} highlight={highlight} />;
}

function highlight(text: string): ReactNode {
  return reveal(text)
    .split(/("(?:[^"\\\n]|\\.)*"?:?)/)
    .map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <span key={index} className={part.endsWith(':') ? 'json-key' : 'json-string'}>
          {part}
        </span>
      ),
    );
}
