export interface CrontabNote {
  /** `error`: nothing was written for the line. `dropped`: a part of it was not carried over. */
  kind: 'error' | 'dropped' | 'check';
  rule: string;
  line: number;
  message: string;
}

export interface ImportedJob {
  name: string;
  line: number;
  /** `kept`: an earlier import wrote the same workflow. `exists`: it wrote one that now differs, which was not replaced. */
  status: 'imported' | 'kept' | 'exists' | 'failed';
  folder: string;
  /** Null for `@reboot`. */
  cron: string | null;
  timezone: string;
  /** The names of its secrets in `.env`. */
  secrets: string[];
}

export interface CrontabReport {
  source: string;
  user_column: boolean;
  workflows: ImportedJob[];
  notes: CrontabNote[];
}
