import type { FrontFeature } from '../../feature.ts';

export const importing: FrontFeature = {
  commands: {
    heading: 'Getting started',
    after: 'init',
    loaders: { import: async () => (await import('./command.ts')).importCommand },
  },
};
