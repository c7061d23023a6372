import type { ShownCopy } from '../../core/decisions/decision.ts';
import { readRange, statOf } from '../../host/files/files.ts';
import type { Runtime } from '../runtime.ts';

/** How much of a diff one view carries. Past that it says so, and where the whole is. */
const DIFF_BYTES = 1024 * 1024;

export interface DiffView {
  /** A unified diff, with secrets masked. Empty if nothing changed. */
  diff: string;
  diff_truncated: boolean;
  /** A secret in it is shown as `***`. The files have the real value. */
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
