import { CountersignError, codeOf, messageOf } from '../core/errors.ts';
import { diskFull, isDiskFull } from './disk/disk.ts';

/** Turns an error from SQLite or the disk into one with a hint. Returns undefined if the user cannot fix it. */
export function explainHostError(error: unknown): CountersignError | undefined {
  if (error instanceof CountersignError) return error;
  if (isDiskFull(error)) return diskFull();
  const code = codeOf(error) ?? '';
  const explain = (name: string, problem: string, hint: string): CountersignError =>
    new CountersignError('host', `${problem} (${messageOf(error)}).`, { code: name, hint });
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return explain(
      'store_damaged',
      'The store is damaged',
      'Put a backup in its place with "countersign restore FOLDER --force", or move .countersign/store and .countersign/runs aside to start afresh.',
    );
  }
  if (code.startsWith('SQLITE_BUSY')) {
    return explain(
      'store_busy',
      'Another process is holding the store',
      'Let it finish, or end it if it is suspended.',
    );
  }
  if (/^(SQLITE_(READONLY|CANTOPEN)|EACCES|EPERM|EROFS)/.test(code)) {
    return explain(
      'no_access',
      'A file cannot be read or written',
      'Check who owns the project and .countersign/, and that the disk is not read-only.',
    );
  }
  if (/^(EEXIST|ENOTDIR)$/.test(code) && (error as NodeJS.ErrnoException).syscall === 'mkdir')
    return explain('not_a_folder', 'A file stands where a folder must go', 'Move it aside, or choose another place.');
  return undefined;
}
