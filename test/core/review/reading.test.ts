import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fairShares } from '../../../src/core/review/folding.ts';
import { decodeEntities, resolveImage } from '../../../src/core/review/markdown.ts';
import { splitDiff } from '../../../src/core/review/split-diff.ts';
import { shownTable } from '../../../src/core/tables/shown-table.ts';
import { previewText } from '../../../src/core/text/preview.ts';
import { quoted } from '../../../src/host/staging/diff.ts';
import { picture } from '../../app/review/support.ts';

const SEEDED = { seed: 1, numRuns: 200 };

test('whatever files are named or contain, a split diff has each of them, with its counts and all its bytes', () => {
  const name = fc.array(fc.constantFrom('x', ' b/', '"', '\n', '\\', 'é', '\x01'), { minLength: 1, maxLength: 5 });
  const lines = fc.array(fc.constantFrom('a', '', 'diff --git a/x b/x', '# note', '++ b/x', '@@ -1 +1 @@'));
  fc.assert(
    fc.property(
      fc.array(
        fc.tuple(
          name.map((parts) => parts.join('')),
          lines,
        ),
      ),
      (files) => {
        const sections = files.map(([path, added]) => {
          const patch = createTwoFilesPatch('a', 'b', '', added.map((line) => `${line}\n`).join(''));
          return `diff --git ${quoted(`a/${path}`)} ${quoted(`b/${path}`)}\n${patch}`;
        });
        const split = splitDiff(Buffer.from(sections.map((section) => `# Above\n${section}`).join('')));
        expect(split.sections.map(({ path, added, notes, bytes }) => [path, added, notes, String(bytes)])).toEqual(
          files.map(([path, added], index) => [path, added.length, ['Above'], sections[index]]),
        );
      },
    ),
    SEEDED,
  );
});

test('no file can take the share of another', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(1000)), fc.nat(3000), (sizes, total) => {
      const shares = fairShares(sizes, total);
      expect(shares.reduce((sum, share) => sum + share, 0)).toBeLessThanOrEqual(total);
      for (const [index, size] of sizes.entries())
        expect(shares[index]).toBeGreaterThanOrEqual(Math.min(size, Math.floor(total / sizes.length)));
    }),
    SEEDED,
  );
});

test('a table is the same however it was saved, and keeps its title and its total', () => {
  const text = 'Menu\r\n\r\ndish;price\r\ncrème;1,50\r\nsoup;2,00\r\nTotal;3,50\r\n';
  const wide = Buffer.from(`\ufeff${text}`, 'utf16le');
  const saved = [
    Buffer.from(text, 'latin1'),
    Buffer.from(`\ufeff${text}`),
    wide,
    wide.subarray(2),
    Buffer.from(wide).swap16(),
  ];
  const rows = [
    ['crème', '1,50'],
    ['soup', '2,00'],
    ['Total', '3,50'],
  ];

  for (const bytes of saved)
    expect(shownTable(previewText(bytes))).toEqual({ titles: ['Menu'], header: ['dish', 'price'], rows });
  expect(shownTable('a,b\n1,2\n3,"never closed\n4,5\n')).toBeNull();
  expect([previewText(picture()), previewText(Buffer.from([1, 0, 2, 0]))]).toEqual([null, null]);
  expect(previewText(Buffer.from('é€').subarray(0, 4), true)).toBe('é');
});

test("Markdown's entities are decoded once, and its images stay in their folder", () => {
  expect(decodeEntities('R&amp;D &copy; &#8212; &amp;lt; &nope; &rlm; &#x202e;')).toBe(
    'R&D © — &lt; &nope; &rlm; ⟨U+202E⟩',
  );
  const addresses = ['./a%20b.png', '../50%.png?x', '../../a.png', '/a.png', '//host/a.png', 'https://host/a.png'];
  expect(addresses.flatMap((address) => resolveImage(address, 'docs/r.md') ?? [])).toEqual(['docs/a b.png', '50%.png']);
});
