/** The tags in which models think aloud, where their server does not take the thinking out of the reply. */
export const THINKING_TAGS = '(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|seed:think)';

const LEADING = new RegExp(String.raw`^\s*<(${THINKING_TAGS})>(.*?)(?:</\1>|$)`, 'is');
/** Some chat templates put the opening tag in the prompt, so the reply has only the closing one. */
const LONE_CLOSING = /^<\/think>[ \t]*$/m;

/** Splits a message into the thinking block that it starts with, if any, and the rest. */
export function splitThinking(message: string): { thought: string; said: string } {
  const leading = LEADING.exec(message);
  if (leading) return { thought: leading[2] ?? '', said: message.slice(leading[0].length).trimStart() };
  const end = message.search(LONE_CLOSING);
  if (end < 0 || message.slice(0, end).includes('<think>')) return { thought: '', said: message };
  return { thought: message.slice(0, end), said: message.slice(end + '</think>'.length).trimStart() };
}
