import { expect, test, vi } from "vitest";
import { setDay } from "../support/books.ts";
import { realPostgres, useDatabase } from "../support/database.ts";
import { dates, scheduleOn } from "./rent.ts";

const db = useDatabase({ cron: true });

test.skipIf(!realPostgres)("pg_cron itself runs the sweep", { timeout: 150_000 }, async () => {
  const job = "from cron.job where jobname = 'onceledger_sweep'";
  expect(await db.query(`select schedule ${job}`)).toEqual([{ schedule: "*/15 * * * *" }]);
  const { book } = await scheduleOn(db, "2025-12-31");
  await setDay(db, "2026-02-01");
  await db.query(`select cron.schedule(jobname, '* * * * *', command) ${job}`);

  await vi.waitFor(
    async () => {
      expect(await db.query("select status from cron.job_run_details")).toContainEqual({ status: "succeeded" });
      expect(await dates(book)).toEqual(["2026-01-01", "2026-02-01"]);
    },
    { timeout: 130_000, interval: 500 },
  );
});
