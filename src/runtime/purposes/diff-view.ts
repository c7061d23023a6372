import type { ShownCopy } from '../../core/decisions/decision.ts';
import { readRange, statOf } from '../../host/files/files.ts';
import type { Runtime } from '../runtime.ts';

/** The most of a diff that one view includes. A longer diff is marked as truncated, and `diff_path` has all of it. */
const DIFF_BYTES = 1024 * 1024;

export interface DiffView {
  /** A unified diff, with secrets masked. Empty if nothing changed. */
  diff: string;
  diff_truncated: boolean;
  /** Set if a secret in the diff is shown as `***`. The files have the real value. */
  diff_masked: boolean;
  diff_path: string | null;
}

export function diffView({ evidence }: Runtime, diff: ShownCopy | null): DiffView {
  const path = diff && evidence.path(diff.path);
  const size = (path && statOf(path)?.size) || 0;
  if (!path || size === 0) return { diff: '', diff_truncated: false, diff_masked: false, diff_path: null };
  return {
    diff: readRange(path, 0, DIFF_BYTES).toString(),
    diff_truncated: size > DIFF_BYTES,
    diff_masked: diff?.masked === true,
    diff_path: path,
  };
}
