import { mapValues } from '../../json/json.ts';
import {
  type AgentSetUp,
  awsLogin,
  awsRegion,
  bedrock,
  GOOGLE_LOGIN,
  hostsOf,
  hostsOr,
  https,
  isOn,
  objectAt,
  parseSettings,
  type Variables,
  valuesNamed,
  vertex,
} from './common.ts';

/** The variables that Claude Code takes from its user's settings. They win over its environment. */
export function claudeVariables(settings: string | undefined): Record<string, string> {
  return mapValues(objectAt(parseSettings(settings), 'env'), String);
}

export function claudeHosts(setUp: AgentSetUp): string[] {
  const env = { ...setUp.env, ...claudeVariables(setUp.ownFile('settings.json')) };
  const cloud = cloudHosts(env);
  if (cloud.length > 0)
    return [...cloud, ...hostsOf(...valuesNamed(env, /^(ANTHROPIC_\w+_BASE_URL|AWS_ENDPOINT_URL\w*)$/))];
  const hasKey = env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN;
  return [
    ...hostsOr(env.ANTHROPIC_BASE_URL, https('api.anthropic.com')),
    ...(hasKey && env.ANTHROPIC_BASE_URL ? [] : https('platform.claude.com', 'claude.ai')),
  ];
}

function cloudHosts(env: Variables): string[] {
  const uses = (...clouds: string[]): boolean => clouds.some((cloud) => isOn(env[`CLAUDE_CODE_USE_${cloud}`]));
  const region = awsRegion(env);
  if (uses('BEDROCK', 'MANTLE'))
    return [...[region, ...valuesNamed(env, /^ANTHROPIC_\w+_AWS_REGION$/)].flatMap(bedrock), ...awsLogin(region)];
  if (uses('ANTHROPIC_AWS')) return [...https(`aws-external-anthropic.${region}.api.aws`), ...awsLogin(region)];
  if (uses('VERTEX'))
    return [
      ...[env.CLOUD_ML_REGION || 'us-east5', ...valuesNamed(env, /^VERTEX_REGION_/)].flatMap(vertex),
      ...GOOGLE_LOGIN,
    ];
  if (uses('ANTHROPIC_GOOGLE_CLOUD')) return [...https('claude.googleapis.com'), ...GOOGLE_LOGIN];
  if (!uses('FOUNDRY')) return [];
  const resources = valuesNamed(env, /^ANTHROPIC_FOUNDRY_RESOURCE$/);
  return https(...resources.map((name) => `${name}.services.ai.azure.com`), 'login.microsoftonline.com');
}
