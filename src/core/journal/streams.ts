export const PROJECT_STREAM = 'project';

export function workflowStream(name: string): string {
  return `workflow/${name}`;
}

export function runStream(id: string): string {
  return `run/${id}`;
}
