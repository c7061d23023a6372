export const PROJECT_STREAM = 'project';

export function workflowStream(name: string): string {
  return `workflow/${name}`;
}

export function runStream(id: string): string {
  return `run/${id}`;
}

/** The workflow that a stream belongs to, if it is a workflow's. */
export function workflowOf(stream: string): string | undefined {
  return after(workflowStream(''), stream);
}

/** The run that a stream belongs to, if it is a run's. */
export function runOf(stream: string): string | undefined {
  return after(runStream(''), stream);
}

function after(prefix: string, stream: string): string | undefined {
  return stream.startsWith(prefix) ? stream.slice(prefix.length) : undefined;
}
