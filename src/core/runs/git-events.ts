import type { EvidenceRef } from './run-events.ts';

/** One move of `HEAD` from a commit to another. `from` is null for a branch's first commit. */
export interface HeadMove {
  from: string | null;
  to: string;
}

/**
 * The base that a `git` review is compared with. It is recorded in the top-level run, and applies to its child runs
 * too.
 */
export interface BaseRecorded {
  type: 'git.base_recorded';
  /** The folder that it covers and the top of its repository, as paths from the project. */
  folder: string;
  repository: string;
  /** Null for the empty tree. */
  commit: string | null;
  /** The commits of earlier runs that no person had approved. `commit` comes before them, so that they are shown. */
  unapproved?: HeadMove[];
  files: number;
  base: EvidenceRef;
  /** A script has put a new clone in the repository's place, so its earlier bases no longer count. */
  replaces: boolean;
}

/** What a `checkout` step made. */
export interface CheckedOut {
  /** A URL without its credentials, or a path. A path inside the project is relative to it, as `folder` is. */
  remote: string;
  ref: string | null;
  /** Null if the repository has no commits. */
  base: string | null;
  folder: string;
}
