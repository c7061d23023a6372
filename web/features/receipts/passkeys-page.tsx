import type { ReactNode } from 'react';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { Time } from '../../ui/text/time.tsx';
import { EnrolForm } from './enrol-form.tsx';
import { GoToPasskeySite, useOwnPasskeys } from './own-passkeys.tsx';

export function PasskeysPage(): ReactNode {
  return (
    <Page title="Passkeys" summary="A signed gate takes your answer only with one of your passkeys.">
      <Loaded query={useOwnPasskeys()}>
        {({ url, passkeys }) => (
          <>
            {passkeys.length > 0 && (
              <Card title="Your passkeys" count={passkeys.length} isPadded>
                {passkeys.map(({ id, label, rp_id, enrolled_at }) => (
                  <div key={id} className="lines">
                    <strong>{label}</strong>
                    <small>
                      For {rp_id}, enrolled <Time at={enrolled_at} />
                    </small>
                  </div>
                ))}
              </Card>
            )}
            {url === location.origin ? (
              <EnrolForm key={passkeys.length} isFirst={passkeys.length === 0} />
            ) : (
              <GoToPasskeySite url={url} />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
