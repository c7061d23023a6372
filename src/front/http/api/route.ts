import type * as z from 'zod/mini';
import type { App } from '../../../app/app.ts';
import type { Page } from '../../../app/lists/pages.ts';
import type { Scope } from '../../../core/access/access.ts';
import type { Actor } from '../../../core/access/actor.ts';
import type { Credential } from '../requests/authenticator.ts';
import type { Context, Site } from '../site.ts';

export interface Call<Query = unknown, Body = unknown> {
  c: Context;
  site: Site;
  app: App;
  credential: Credential;
  /** The actor that events will record. */
  by: Actor;
  param(name: string): string;
  query: Query;
  body: Body;
}

/** One operation of the API. The same entry mounts it, checks its requests and describes it in the OpenAPI document. */
export interface Route<
  Query extends z.ZodMiniObject = z.ZodMiniObject,
  Body extends z.ZodMiniObject = z.ZodMiniObject,
  Result = unknown,
> {
  id: string;
  method: 'GET' | 'POST';
  /** With `:name` for one segment, and `:name{.+}` for several. */
  path: string;
  summary: string;
  description?: string;
  /** The limited scopes that may call it, beside `full`. Without any, `read` may call a GET. */
  scopes?: Scope[];
  query?: Query;
  body?: Body;
  /** The request headers that it reads, each with its description. */
  headers?: Record<string, string>;
  /** Set if the handler gives `Idempotency-Key` a meaning of its own. Any other POST is run at most once for a key. */
  readsKeyItself?: true;
  /** A schema for JSON, or else a media type. A view may have more fields than its schema names. */
  returns: z.ZodMiniType<Result> | string;
  /** What each status of success means, where there is more to say than 200. */
  statuses?: Record<number, string>;
  handle(call: Call<z.output<Query>, z.output<Body>>): Promise<NoInfer<Result> | Response>;
}

/** Type-checks a handler against its own schemas, and then erases their types so that routes can share one list. */
export function route<Query extends z.ZodMiniObject, Body extends z.ZodMiniObject, Result = never>(
  entry: Route<Query, Body, Result>,
): Route {
  return entry as Route;
}

export function scopesOf({ method, scopes }: Route): Scope[] {
  const limited = scopes ?? (method === 'GET' ? ['read'] : []);
  // The scope `answer` may do all that `read` may.
  return ['full', ...(limited.includes('read') ? (['answer'] as const) : []), ...limited];
}

/** Returns a page as a plain array, as the command line prints it. The next page's URL goes in the Link header. */
export function paged<T>(c: Context, { items, next }: Page<T>): T[] {
  if (next) {
    const { pathname, searchParams } = new URL(c.req.url);
    searchParams.set('cursor', next);
    c.header('Link', `<${pathname}?${searchParams}>; rel="next"`);
  }
  return items;
}
