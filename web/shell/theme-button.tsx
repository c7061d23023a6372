import { type ReactNode, useState } from 'react';
import { Icon } from '../ui/icon.tsx';
import { applyTheme, savedTheme, THEMES } from './theme.ts';

export function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(savedTheme);
  const next = THEMES[THEMES.indexOf(theme) + 1] ?? 'system';
  const label = `Theme: ${theme}. Change to ${next}`;
  const change = (): void => {
    applyTheme(next);
    setTheme(next);
  };
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} onClick={change}>
      <Icon name={theme} />
    </button>
  );
}
