import { isObject, type Json } from '../../../core/json/json.ts';
import type { ToolCall } from '../../../core/turns/turn-events.ts';
import { acceptedCalls } from '../../../runtime/turns/judge/tool-reports.ts';

export const DECLINE = 'decline_upgrade';
export const ASK_PERSON = 'create_human_input_request';

/** How many lines at the end of a reply to search for a question. A list of options often follows the question. */
const CLOSING_LINES = 8;

/** Why an agent stopped, if it said so through its tools. */
export function whyDeclined(calls: readonly ToolCall[]): string | undefined {
  const reasons = acceptedCalls(calls, DECLINE).map(({ reason }) => `The agent declined: ${reason}`);
  const questions = acceptedCalls(calls, ASK_PERSON).map(({ question, options }) =>
    [`The agent asks: ${question}`, ...(Array.isArray(options) ? options : []).map(optionLine)].join('\n'),
  );
  return [...reasons, ...questions].join('\n') || undefined;
}

/** An agent that ends its reply with a question has stopped to ask, although no tool was called. */
export function endsInQuestion(reply: string): boolean {
  const lines = reply.split('\n').filter((line) => line.trim());
  return lines.slice(-CLOSING_LINES).some((line) => /[?？؟][*_"'”’)\]]*(\s|$)/.test(line));
}

function optionLine(option: Json): string {
  return `- ${isObject(option) ? (option.label ?? option.id) : option}`;
}
