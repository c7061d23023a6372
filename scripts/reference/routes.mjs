const INTRODUCTION = `Query parameters follow \`?\`, and the keys of a JSON body are in braces. \`GET /api/openapi.json\` describes each of them,
with the replies and scopes. [The API](api.md) covers tokens, paging and errors.`;

/** Returns the page's Markdown blocks, with a line for each route. */
export function routesPage(routes) {
  return ['# Routes', INTRODUCTION, routes.map(routeLine).join('\n')];
}

function routeLine({ method, path, summary, query, body }) {
  const parameters = Object.keys(query?.shape ?? {});
  const keys = Object.keys(body?.shape ?? {});
  const address = path.replaceAll('{.+}', '') + (parameters.length > 0 ? `?${parameters.join('&')}` : '');
  return `- \`${method} ${address}\`${keys.length > 0 ? ` \`{${keys.join(', ')}}\`` : ''}: ${summary}`;
}
