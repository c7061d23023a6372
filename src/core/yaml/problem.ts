export interface Problem {
  file: string;
  line: number;
  column: number;
  severity: 'error' | 'warning';
  rule: string;
  /** What is wrong, then on its own line the way out. */
  message: string;
}

export function isError(problem: Problem): boolean {
  return problem.severity === 'error';
}

/** In reading order, and each once: an alias or a shared prompt file can raise the same problem twice. */
export function sortProblems(problems: Problem[]): Problem[] {
  const unique = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  return [...unique.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
}
