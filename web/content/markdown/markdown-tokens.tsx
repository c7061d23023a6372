import type { MarkedToken, Token, Tokens } from 'marked';
import { Fragment, type ReactNode } from 'react';
import { withSessionKey } from '../../api/client.ts';
import { decodeEntities, reveal } from '../../lib/core.ts';
import { RowTable } from '../table/row-table.tsx';

/** Gives the URL of an image that is part of the same output. No other image is ever loaded. */
export type ImageFinder = (address: string) => string | undefined;

const MAX_DEPTH = 24;

/** Markdown is rendered as React elements and never as an HTML string, so any HTML in it is shown as text. */
export function renderTokens(tokens: Token[], imageOf?: ImageFinder, depth = 0): ReactNode {
  return tokens.map((token, index) => (
    <Fragment key={index}>
      {depth > MAX_DEPTH ? reveal(token.raw) : renderToken(token as MarkedToken, imageOf, depth)}
    </Fragment>
  ));
}

function renderToken(token: MarkedToken, imageOf: ImageFinder | undefined, depth: number): ReactNode {
  const inner = (tokens: Token[]): ReactNode => renderTokens(tokens, imageOf, depth + 1);
  switch (token.type) {
    case 'heading': {
      const Heading = `h${Math.min(token.depth + 2, 6)}` as 'h3';
      return <Heading>{inner(token.tokens)}</Heading>;
    }
    case 'paragraph':
      return <p>{inner(token.tokens)}</p>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return <token.type>{inner(token.tokens)}</token.type>;
    case 'hr':
    case 'br':
      return <token.type />;
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{inner(token.items)}</ol> : <ul>{inner(token.items)}</ul>;
    case 'list_item':
      return <li>{inner(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'code':
      return <pre>{reveal(token.text)}</pre>;
    case 'codespan':
      return <code>{reveal(token.text)}</code>;
    case 'table':
      return renderTable(token, inner);
    case 'link':
      return renderLink(token, inner(token.tokens));
    case 'image': {
      const source = imageOf?.(token.href);
      return source ? (
        <img src={withSessionKey(source)} alt={decodeEntities(token.text)} />
      ) : (
        <code>{reveal(token.raw)}</code>
      );
    }
    case 'text':
      if (token.tokens) return inner(token.tokens);
      return reveal(decodeEntities(token.raw));
    case 'escape':
      return token.text;
    case 'space':
      return null;
    default:
      return <code className="markup">{reveal(token.raw)}</code>;
  }
}

/** A link shows its host, because on a phone nobody can hover to see where it leads. */
function renderLink({ href, raw, text }: Tokens.Link, label: ReactNode): ReactNode {
  const address = decodeEntities(href);
  const url = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  if (!url || url.origin === location.origin) return reveal(raw);
  return (
    <>
      <a href={url.href} target="_blank" rel="noopener noreferrer">
        {label}
      </a>
      {text !== href && <span className="muted"> ({url.host})</span>}
    </>
  );
}

function renderTable({ header, rows }: Tokens.Table, inner: (tokens: Token[]) => ReactNode): ReactNode {
  const cells = (Cell: 'th' | 'td', row: Tokens.TableCell[]): ReactNode =>
    row.map(({ align, tokens }, index) => (
      <Cell key={index} className={align === 'right' ? 'number' : undefined}>
        {inner(tokens)}
      </Cell>
    ));
  return <RowTable header={header} rows={rows} pageSize={200} cells={cells} />;
}
