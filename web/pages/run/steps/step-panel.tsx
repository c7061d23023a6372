import type { ReactNode } from 'react';
import type { OutlineStep, RunView, StepView } from '../../../api/types.ts';
import { reveal, shortPath } from '../../../lib/core.ts';
import { formatMoment, humanise, withoutLogsHint } from '../../../lib/format.ts';
import { useParams } from '../../../lib/use-params.ts';
import { Tabs } from '../../../ui/controls/tabs.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Scroller } from '../../../ui/layout/scroller.tsx';
import { StatusIndicator } from '../../../ui/status/status-indicator.tsx';
import { LinkedText } from '../../../ui/text/linked-text.tsx';
import { RunLink } from '../../../ui/text/run-link.tsx';
import { DecisionItem } from '../../decision/decision-item.tsx';
import { AttemptPanel } from '../attempt/attempt-panel.tsx';
import { LoopItems } from '../loops/loop-items.tsx';

interface Props {
  run: RunView;
  step: StepView;
  definition: OutlineStep | undefined;
}

export function StepPanel({ run, step, definition }: Props): ReactNode {
  const asked = useParams().get('attempt');
  const attempt = step.history.find((each) => String(each.attempt) === asked) ?? step.history.at(-1);
  const error = attempt && attempt !== step.history.at(-1) ? attempt.error : (step.error ?? attempt?.error);
  const { status } = attempt && asked ? attempt : step;
  const decisions = run.decisions.filter((each) => each.run === run.id && each.path === step.path);
  const attempts = step.history.map(({ attempt }) => ({ id: String(attempt), label: `Attempt ${attempt}` }));
  return (
    <Card title={shortPath(step.path)} aside={<StatusIndicator as="badge" status={status} />}>
      {(definition?.description || definition?.command || step.item) && (
        <Scroller className="step-source">
          {step.item && (
            <p className="pre-wrap">
              <span className="muted">Item</span> <b>{reveal(step.item)}</b>
            </p>
          )}
          {definition?.description && <p className="muted pre-wrap">{reveal(definition.description)}</p>}
          {definition?.command && <pre className="pre-wrap">{reveal(definition.command.trim())}</pre>}
        </Scroller>
      )}
      {attempt && attempts.length > 1 && (
        <Tabs
          as="chips"
          label="Attempts"
          param="attempt"
          tabs={attempts}
          current={String(attempt.attempt)}
          otherParams={{ step: step.path }}
        />
      )}
      {error && (
        <Notice
          tone={status === 'cancelled' || status === 'skipped' ? 'quiet' : 'bad'}
          title={<LinkedText text={withoutLogsHint(error)} />}
        />
      )}
      {step.waiting_until && (
        <Notice
          tone="warn"
          icon="clock"
          title={`Its agent's usage limit lifts at ${formatMoment(step.waiting_until)}`}
        />
      )}
      {decisions.length > 0 && (
        <ul>
          {decisions.map((decision) => (
            <DecisionItem key={decision.id} decision={decision} />
          ))}
        </ul>
      )}
      {attempt ? (
        <AttemptPanel key={attempt.attempt} run={run.id} step={step} attempt={attempt} />
      ) : definition?.loop ? (
        <LoopItems run={run} loop={step} />
      ) : (
        <div className="padded top-border">
          <Facts
            of={{
              Kind: humanise(step.kind),
              Started: formatMoment(step.started_at),
              Finished: step.finished_at && formatMoment(step.finished_at),
              Commit: step.commits.length > 0 && <code>{step.commits.map(({ commit }) => commit).join(' ')}</code>,
              'Child run': step.child && <RunLink id={step.child} />,
              'Jumped to': step.jumped_to,
            }}
          />
        </div>
      )}
    </Card>
  );
}
