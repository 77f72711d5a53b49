// A figure as it is shown: whole if it is short, as a sum is, and rounded if it runs on, as an average may.

export function number(amount) {
  const rounded = Math.abs(amount) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  return amount.toLocaleString("en", +amount.toFixed(6) === amount ? { maximumFractionDigits: 6 } : rounded);
}
