import type { FindingView } from '../types.ts';

export function needsPerson({ severity, status }: FindingView): boolean {
  return severity === 'high' && status === 'open';
}
