export const PROJECT_STREAM = 'project';

export function workflowStream(name: string): string {
  return `workflow/${name}`;
}

/** The workflow whose stream this is, if it is one's. */
export function workflowOfStream(stream: string): string | undefined {
  const prefix = workflowStream('');
  return stream.startsWith(prefix) ? stream.slice(prefix.length) : undefined;
}

export function runStream(id: string): string {
  return `run/${id}`;
}
