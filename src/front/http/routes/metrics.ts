import { measures } from '../../../app/status/measures.ts';
import type { Measure } from '../../../runtime/feature/views.ts';
import { route } from '../api/route.ts';
import type { Site } from '../site.ts';

const EXPOSITION = 'text/plain; version=0.0.4; charset=utf-8';

export const METRIC_ROUTES = [
  route({
    id: 'getMetrics',
    method: 'GET',
    path: '/metrics',
    summary: 'Metrics for Prometheus',
    returns: 'text/plain',
    async handle({ c, site, app }) {
      const all = [...(await measures(app)), ...serverMeasures(site)];
      return c.body(`${all.flatMap(linesOf).join('\n')}\n`, 200, { 'Content-Type': EXPOSITION });
    },
  }),
];

function serverMeasures({ traffic }: Site): Measure[] {
  const { user, system } = process.cpuUsage();
  return [
    {
      name: 'countersign_http_requests_total',
      help: 'Requests that this server has answered.',
      samples: [...traffic.byStatus].map(([code, count]) => [{ code: String(code) }, count]),
    },
    {
      name: 'countersign_http_request_seconds_total',
      help: 'Time taken to answer them.',
      samples: [[{}, traffic.seconds]],
    },
    { name: 'countersign_http_event_streams', help: 'Open streams of events.', samples: [[{}, traffic.streams]] },
    { name: 'process_cpu_seconds_total', help: 'Processor time used.', samples: [[{}, (user + system) / 1e6]] },
    { name: 'process_resident_memory_bytes', help: 'Resident memory.', samples: [[{}, process.memoryUsage.rss()]] },
    { name: 'process_start_time_seconds', help: 'When it started.', samples: [[{}, performance.timeOrigin / 1000]] },
  ];
}

function linesOf({ name, help, samples }: Measure): string[] {
  const quote = (value: string): string => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`,
    ...samples.map(([labels, value]) => {
      const pairs = Object.entries(labels).map(([label, text]) => `${label}=${quote(text)}`);
      return `${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${value}`;
    }),
  ];
}
