import { fieldsOf } from "../isolation/fields.ts";

/** JSON that JavaScript cannot hold, which `jsonOf` writes as it stands. */
const raw = (json: string) => `<raw>${json}</raw>`;

export function jsonOf(value: unknown): string {
  return JSON.stringify(value).replace(/"<raw>(.*?)<\/raw>"/g, "$1");
}

const WRONG_ANYWHERE = [undefined, null, true, "", "%\\'", [null], {}, raw("1e1000"), "9".repeat(20_000)];
const NUMBERS = [
  0,
  -1,
  0.5,
  2 ** 31,
  2 ** 53 - 1,
  raw("9223372036854775808"),
  "9223372036854775807",
  "-9223372036854775807",
];
const DATES = ["1900-01-01", "2199-12-31", "2026-02-30", "infinity"];
const CONTAINERS = [[], raw("[".repeat(2000) + "]".repeat(2000))];

function wrongValuesFor(value: unknown): unknown[] {
  if (typeof value === "object") return [...WRONG_ANYWHERE, ...CONTAINERS];
  if (/^\d{4}-\d\d-\d\d$/.test(String(value))) return [...WRONG_ANYWHERE, ...DATES];
  return /^[\d.]+$/.test(String(value)) ? [...WRONG_ANYWHERE, ...NUMBERS] : WRONG_ANYWHERE;
}

/** A valid value as JSON text, over and over, with one field wrong each time. */
export function garbled(valid: unknown): { path: string; wrong: string; json: string }[] {
  return fieldsOf(valid).flatMap(({ path, value, changedTo }) =>
    wrongValuesFor(value).map((wrong) => ({
      path,
      wrong: wrong === undefined ? "absent" : jsonOf(wrong).slice(0, 30),
      json: jsonOf(changedTo(wrong)),
    })),
  );
}
