/** Something that a person should hear of, in plain text. */
export interface Notice {
  /** Dotted, such as `run.failed`. Receivers match on it. */
  type: string;
  title: string;
  text: string;
  workflow: string | null;
  run: string | null;
  /** The id that `countersign show` takes to say more, if there is one. */
  subject: string | null;
}

/** A lasting condition. Of the notices on one topic, only those that change its state are sent. */
export interface Topic {
  name: string;
  state: string;
}

interface Delivery {
  notice: string;
  kind: Notice['type'];
  subject: Notice['subject'];
  target: string;
}

/**
 * Raise a notice by appending `notice.raised` to any stream, in the transaction of its cause. A new decision, and
 * a run's failure or recovery, need none: the store derives those.
 */
export type NoticeEvent =
  | { type: 'notice.raised'; notice: Notice; topic?: Topic }
  | { type: 'notice.cleared'; topic: Topic['name'] }
  | ({ type: 'notice.sent' } & Delivery)
  | ({ type: 'notice.dropped'; reason: string } & Delivery);
