import type { CallToolResult } from '@ai-sdk/mcp';
import { sortKeys, tryParseJson } from '../../../core/json/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { excerpt } from '../../turn/excerpt.ts';

type Part = Extract<CallToolResult, { content: unknown[] }>['content'][number];

/** All that an MCP tool returned, as the text that the model reads. Throws that text if the tool failed. */
export function resultText(result: CallToolResult): string {
  const texts = (Array.isArray(result.content) ? (result.content as Part[]) : []).map(textOf);
  const data = result.structuredContent ?? result.toolResult;
  // Servers are advised to repeat their structured result as text, and many give only a remark there.
  const json = JSON.stringify(data, sortKeys);
  const isRepeated = (text: string): boolean => JSON.stringify(tryParseJson(text, 'rounded'), sortKeys) === json;
  if (data !== undefined && !texts.some(isRepeated)) texts.push(JSON.stringify(data));
  const text = excerpt(texts.join('\n'), LIMITS.toolOutputBytes) || '[The tool returned nothing.]';
  if (result.isError) throw new Error(text);
  return text;
}

function textOf(part: Part): string {
  switch (part.type) {
    case 'text':
      return part.text;
    case 'resource_link': {
      const { uri, name, title, description, mimeType } = part;
      return `[link to a resource] ${JSON.stringify({ uri, name, title, description, mimeType })}`;
    }
    case 'resource': {
      const { uri, mimeType = 'binary data', text } = part.resource;
      return typeof text === 'string' ? `[resource ${uri}]\n${text}` : `[resource ${uri}: ${mimeType}, not shown]`;
    }
    default:
      return `[${part.mimeType}, not shown]`;
  }
}
