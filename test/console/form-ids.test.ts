import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { groupBy } from "../../shared/groups.ts";

/** Three screens void an entry, and any of them may finish what another began. */
const SHARED = ["void:"];

// An interrupted save is stored under its form's id, and whichever form has that id sends it again.
test("forms that write different things do not share an id", () => {
  const files = readdirSync("apps/console", { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".tsx"),
  );
  const starts = files.flatMap((file) => [
    ...readFileSync(`apps/console/${file}`, "utf8").matchAll(/<(?:Form|Confirm)\s+id=(?:\{`|")([a-z-]+:?)/g),
  ]);
  const repeated = [...groupBy(starts, ([, start]) => start)].filter(([, forms]) => forms.length > 1);
  expect(repeated.map(([start]) => start)).toEqual(SHARED);
});
