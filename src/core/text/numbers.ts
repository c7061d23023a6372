/** Past this, the digits of a double are noise. */
const EXACT_DIGITS = 15;

/** Rounds to some significant digits, or to as many more as it takes for a fraction not to look like a whole number. */
export function roundedFraction(value: number, digits: number): number {
  const rounded = Number(value.toPrecision(Math.min(digits, EXACT_DIGITS)));
  const looksWhole = Number.isInteger(rounded) && rounded !== value && digits < EXACT_DIGITS;
  return looksWhole ? roundedFraction(value, digits + 1) : rounded;
}
