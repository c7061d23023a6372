import { readdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sweepOwnerFiles } from '../../../src/host/store/owner-files.ts';
import { project } from '../../support/project.ts';

test.for([-3600, 0, 3600])(
  "only old files of dead owners are swept, with the folder's clock %i s off",
  async (skew) => {
    const ages = { self: 0, starting: 1, alive: 600, dead: 600 };
    const p = project();
    for (const [owner, age] of Object.entries(ages)) {
      const time = Date.now() / 1000 + skew - age;
      utimesSync(p.write({ [`owners/${owner}`]: '' }).path('owners', owner), time, time);
    }

    await sweepOwnerFiles(p.path('owners'), 'self', { isAlive: async (owner) => ['self', 'alive'].includes(owner) });

    expect(readdirSync(p.path('owners')).sort()).toEqual(['alive', 'self', 'starting']);
  },
);
