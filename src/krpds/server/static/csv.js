// Rows as a CSV file that a spreadsheet opens safely.

import { element } from "./dom.js";

const FORMULA = /^[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠]/u;
const NEGATIVE_NUMBER = /^-\d+(?:[.,]\d+)*%?$/;

/** An apostrophe keeps a spreadsheet from running what looks like a formula. */
function field(cell) {
  const text = Array.isArray(cell) ? cell.join("; ") : String(cell ?? "");
  const risky = typeof cell !== "number" && FORMULA.test(text) && !NEGATIVE_NUMBER.test(text);
  return `"${risky ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** Excel reads UTF-8 only after a byte order mark. */
export function downloadCsv(name, rows) {
  const lines = rows.map((row) => `${row.map(field).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
