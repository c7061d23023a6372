/** The kinds of record that a user can refer to by id. A feature adds its own here, with `declare module`. */
export interface IdKinds {
  run: true;
  decision: true;
  learning: true;
}

export type IdKind = keyof IdKinds;
