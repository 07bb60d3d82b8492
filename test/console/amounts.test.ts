import { expect, test } from "vitest";
import { paychecksOf, typedLines } from "../../apps/console/screens/payroll/rows.ts";

test("an amount that a form is filled with is read back the same", () => {
  const lines = [5n, 1500n, 500_000n, -123_456_789n].map((amount) => ({ component: "basic", amount }));
  for (const locale of [undefined, "en-IN", "de-DE", "fr-FR", "ne-NP", "ar-KW"]) {
    for (const [currency, exponent] of Object.entries({ JPY: 0, EUR: 2, KWD: 3, GRAMS: 4 })) {
      const book = { currency, exponent, locale };
      const rows = [{ employee: "E1", name: "Clerk", lines: typedLines(lines, book) }];
      expect(paychecksOf(rows, book), `${currency} in ${locale}`).toEqual([{ employee: "E1", lines }]);
    }
  }
});
