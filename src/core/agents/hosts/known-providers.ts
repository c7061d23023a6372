import type { Variables } from './common.ts';

interface Provider {
  host: string;
  /** The variables that may hold its key. */
  keys: string[];
  /** The extra hosts that a subscription uses, to sign in and to call the model. */
  login: string[];
}

function provider(host: string, keys: string, ...login: string[]): Provider {
  return { host, keys: keys.split(' '), login };
}

/** The providers, by the ids that OpenCode uses for them. */
export const KNOWN_PROVIDERS = new Map(
  Object.entries({
    anthropic: provider('api.anthropic.com', 'ANTHROPIC_API_KEY'),
    cerebras: provider('api.cerebras.ai', 'CEREBRAS_API_KEY'),
    cohere: provider('api.cohere.com', 'COHERE_API_KEY'),
    deepinfra: provider('api.deepinfra.com', 'DEEPINFRA_API_KEY'),
    deepseek: provider('api.deepseek.com', 'DEEPSEEK_API_KEY'),
    'fireworks-ai': provider('api.fireworks.ai', 'FIREWORKS_API_KEY'),
    // GITHUB_TOKEN is not listed, because it is usually set for another purpose.
    'github-copilot': provider('api.githubcopilot.com', 'COPILOT_GITHUB_TOKEN'),
    google: provider('generativelanguage.googleapis.com', 'GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY GOOGLE_API_KEY'),
    groq: provider('api.groq.com', 'GROQ_API_KEY'),
    mistral: provider('api.mistral.ai', 'MISTRAL_API_KEY'),
    moonshotai: provider('api.moonshot.ai', 'MOONSHOT_API_KEY'),
    openai: provider('api.openai.com', 'OPENAI_API_KEY', 'auth.openai.com', 'chatgpt.com'),
    opencode: provider('opencode.ai', 'OPENCODE_API_KEY'),
    'opencode-go': provider('opencode.ai', 'OPENCODE_API_KEY'),
    openrouter: provider('openrouter.ai', 'OPENROUTER_API_KEY'),
    perplexity: provider('api.perplexity.ai', 'PERPLEXITY_API_KEY'),
    togetherai: provider('api.together.xyz', 'TOGETHER_API_KEY'),
    vercel: provider('ai-gateway.vercel.sh', 'AI_GATEWAY_API_KEY'),
    xai: provider('api.x.ai', 'XAI_API_KEY'),
    zai: provider('api.z.ai', 'ZHIPU_API_KEY'),
  }),
);

export function providersWithKeys(env: Variables): string[] {
  return [...KNOWN_PROVIDERS].flatMap(([id, { keys }]) => (keys.some((key) => env[key]) ? id : []));
}
