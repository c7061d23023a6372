export interface Problem {
  file: string;
  line: number;
  column: number;
  severity: 'error' | 'warning';
  rule: string;
  /** What is wrong, followed on a new line by how to fix it. */
  message: string;
}

export function isError(problem: Problem): boolean {
  return problem.severity === 'error';
}

/**
 * Sorts problems by position, and drops duplicates: an alias or a shared prompt file can raise the same problem twice.
 */
export function sortProblems(problems: Problem[]): Problem[] {
  const unique = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  return [...unique.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
}
