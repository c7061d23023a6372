import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { cache } from './api/cache.ts';
import { FEATURES } from './features.ts';
import { Shell } from './shell/shell.tsx';
import { applyTheme, savedTheme } from './shell/theme.ts';
import { FeatureIdLinks } from './ui/text/linked-text.tsx';

applyTheme(savedTheme());
createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <FeatureIdLinks.Provider value={Object.assign({}, ...FEATURES.map(({ idLinks }) => idLinks))}>
        <Shell />
      </FeatureIdLinks.Provider>
    </QueryClientProvider>
  </StrictMode>,
);
