import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { realPostgres, useDatabase } from "../support/database.ts";
import { acceptedCases, neverLandingCases, unsupportedCases } from "./fixtures/cases.ts";

const db = useDatabase();

interface Window {
  from?: string;
  to?: string;
  limit?: number;
  model?: string;
}

async function expand(rrule: string, start: string, window: Window = {}): Promise<string[]> {
  const { from = "1900-01-01", to = "2199-12-31", limit = 1000, model = null } = window;
  const rows = await db.query<{ day: string }>(
    "select day from ledger_private.expand_rule(ledger_private.parse_rule($1, $2, 'rrule', $3), $4, $5, $6) day",
    [rrule, start, model, from, to, limit],
  );
  return rows.map(({ day }) => day);
}

/** Expects the rule's first occurrences. */
async function expectToBegin(rrule: string, start: string, dates: string[]): Promise<void> {
  expect(await expand(rrule, start, { limit: dates.length })).toEqual(dates);
}

async function refusal(rrule: string, start = "2025-01-01") {
  const sql = "select ledger_private.require_landing(ledger_private.parse_rule($1, $2, 'rrule'), $1, 'rrule')";
  const error = await db.query(sql, [rrule, start]).then(
    () => expect.unreachable(`${rrule} was accepted`),
    (thrown: { code: string; detail: string; message: string }) => thrown,
  );
  return { sqlstate: error.code, message: error.message, ...JSON.parse(error.detail) };
}

describe("the recorded cases", () => {
  test.each(acceptedCases)("$rrule from $start, in $from to $to", async ({ rrule, start, from, to, dates }) => {
    expect(await expand(rrule, start, { from, to })).toEqual(dates);
  });

  test.each(neverLandingCases)("$rrule from $start never lands", async ({ rrule, start, dates }) => {
    expect(dates).toEqual([]);
    expect(await refusal(rrule, start)).toMatchObject({ code: "rule_never_lands" });
  });

  test.each(unsupportedCases)("$rrule is not supported", async ({ rrule, start }) => {
    expect(await refusal(rrule, start)).toMatchObject({ code: "unsupported_rule" });
  });
});

describe("months of different lengths", () => {
  test("the 31st clamps to February's end and comes back in March", () =>
    expectToBegin("FREQ=MONTHLY", "2020-01-31", ["2020-01-31", "2020-02-29", "2020-03-31"]));

  test("a quarterly 30th comes back after February", () =>
    expectToBegin("FREQ=MONTHLY;INTERVAL=3", "2024-11-30", ["2024-11-30", "2025-02-28", "2025-05-30"]));

  test("every 12 months lands once a year", async () => {
    const year = { from: "2020-01-01", to: "2020-12-31" };
    expect(await expand("FREQ=MONTHLY;INTERVAL=12", "2019-04-01", year)).toEqual(["2020-04-01"]);
  });

  test("days that clamp to one date count once", async () => {
    expect(await expand("FREQ=MONTHLY;BYMONTHDAY=30,31;COUNT=2", "2025-02-01")).toEqual(["2025-02-28", "2025-03-30"]);
  });

  test("SKIP=OMIT leaves a short month out", () =>
    expectToBegin("FREQ=MONTHLY;SKIP=OMIT", "2020-01-31", ["2020-01-31", "2020-03-31"]));
});

describe("weeks and weekdays", () => {
  test("a weekly interval counts from the week of the first occurrence", () =>
    expectToBegin("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO", "2025-01-01", ["2025-01-06", "2025-01-20"]));

  test("months filter a weekly rhythm and do not move it", () =>
    expectToBegin("FREQ=WEEKLY;INTERVAL=3;BYDAY=MO;BYMONTH=2", "2025-01-01", ["2025-02-17", "2026-02-09"]));

  test("BYSETPOS picks within the week", () =>
    expectToBegin("FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2", "2025-01-01", ["2025-01-01", "2025-01-08"]));

  test("WKST says which week that is", () =>
    expectToBegin("FREQ=WEEKLY;BYDAY=SU,MO;BYSETPOS=1;WKST=SU", "2025-01-01", ["2025-01-05", "2025-01-12"]));

  test("a day that BYSETPOS passes over does not anchor the rhythm", () =>
    expectToBegin("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;BYSETPOS=1", "2025-01-01", ["2025-01-06", "2025-01-20"]));

  test("plain and numbered weekdays give their union", () =>
    expectToBegin("FREQ=MONTHLY;BYDAY=MO,-1MO,-1FR", "2025-01-15", ["2025-01-20", "2025-01-27", "2025-01-31"]));

  test("BYSETPOS on a daily rule keeps each day", () =>
    expectToBegin("FREQ=DAILY;BYDAY=MO;BYSETPOS=-1", "2025-01-01", ["2025-01-06", "2025-01-13"]));
});

describe("a model date", () => {
  test.each([
    ["FREQ=WEEKLY", ["2025-04-04", "2025-04-11"]],
    ["FREQ=MONTHLY", ["2025-04-30", "2025-05-31"]],
    ["FREQ=YEARLY", ["2026-01-31", "2027-01-31"]],
    ["FREQ=MONTHLY;BYMONTHDAY=5", ["2025-04-05", "2025-05-05"]],
  ])("supplies only what %s leaves out", async (rrule, dates) => {
    expect(await expand(rrule, "2025-04-01", { model: "2025-01-31", limit: 2 })).toEqual(dates);
  });
});

describe("the edges", () => {
  test("nothing lands past 2199", async () => {
    const beyond = { to: "2300-01-01" };
    expect(await expand("FREQ=DAILY;UNTIL=99991231", "2199-12-30", beyond)).toEqual(["2199-12-30", "2199-12-31"]);
  });

  test("a backward window and a limit of nothing are empty", async () => {
    expect(await expand("FREQ=DAILY", "2025-01-01", { from: "2025-02-02", to: "2025-02-01" })).toEqual([]);
    expect(await expand("FREQ=DAILY", "2025-01-01", { limit: 0 })).toEqual([]);
  });

  test("COUNT counts from the start, however far off the window is", async () => {
    const dates = await expand("FREQ=DAILY;COUNT=100000", "1900-01-01", { from: "2173-10-14" });
    expect(dates).toEqual(["2173-10-14", "2173-10-15"]);
  });

  test.each(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"])("the longest %s interval lands once", async (frequency) => {
    expect(await expand(`FREQ=${frequency};INTERVAL=999999999`, "1900-01-01")).toEqual(["1900-01-01"]);
  });

  test("a prefix, a trailing semicolon and lower case are accepted", () =>
    expectToBegin("rrule:freq=monthly;byday=+2tu;", "2025-01-01", ["2025-01-14"]));

  test.runIf(realPostgres)("the session's date style and time zone change nothing", async () => {
    const session = await db.begin();
    await session.query("set local datestyle = 'SQL, DMY'");
    // Samoa had no 2011-12-30.
    await session.query("set local timezone = 'Pacific/Apia'");
    const rows = await session.query(
      `select jsonb_agg(day) as days from ledger_private.expand_rule(
         ledger_private.parse_rule('FREQ=MONTHLY;UNTIL=20120201', '2011-11-30', 'rrule'), '2011-01-01', '2013-01-01', 9
       ) day`,
    );
    expect(rows).toEqual([{ days: ["2011-11-30", "2011-12-30", "2012-01-30"] }]);
  });
});

describe("the next period", () => {
  test.each([
    ["FREQ=MONTHLY;INTERVAL=3", "2025-01-01", "2025-01-03", "2025-04-01"],
    ["FREQ=MONTHLY;INTERVAL=3", "2025-01-01", "2025-03-31", "2025-04-01"],
    ["FREQ=MONTHLY;INTERVAL=3", "2025-01-01", "2025-04-01", "2025-07-01"],
    ["FREQ=MONTHLY", "2025-01-15", "2025-01-14", "2025-01-15"],
    ["FREQ=MONTHLY", "2025-01-15", "2025-01-15", "2025-02-01"],
    ["FREQ=DAILY;INTERVAL=10", "2025-01-01", "2025-01-11", "2025-01-21"],
    ["FREQ=WEEKLY;WKST=SU", "2025-01-01", "2025-01-01", "2025-01-05"],
    ["FREQ=WEEKLY;INTERVAL=2;BYDAY=MO", "2025-01-01", "2025-01-02", "2025-01-06"],
    ["FREQ=WEEKLY;INTERVAL=2;BYDAY=MO", "2025-01-01", "2025-01-06", "2025-01-20"],
    ["FREQ=YEARLY;INTERVAL=2", "2025-06-15", "2026-02-01", "2027-01-01"],
    ["FREQ=YEARLY;INTERVAL=999999999", "2025-06-15", "2025-06-15", "2200-01-01"],
  ])("of %s from %s, after %s, opens on %s", async (rrule, start, after, opens) => {
    const rows = await db.query(
      "select ledger_private.next_period_start(ledger_private.parse_rule($1, $2, 'rrule'), $3) as opens",
      [rrule, start, after],
    );
    expect(rows).toEqual([{ opens }]);
  });
});

describe("refusals", () => {
  test.each([
    ["", "no FREQ"],
    ["INTERVAL=2", "no FREQ"],
    ["monthly", '"MONTHLY" where a part should be'],
    ["FREQ=DAILY;;COUNT=2", "where a part should be"],
    ["FREQ=FORTNIGHTLY", "FREQ=FORTNIGHTLY"],
    ["FREQ=DAILY;FREQ=WEEKLY", "FREQ again"],
    ["FREQ=DAILY;EVERY=2", "EVERY=2"],
    ["FREQ=DAILY;INTERVAL=0", "INTERVAL=0"],
    ["FREQ=DAILY;INTERVAL=1.5", "INTERVAL=1.5"],
    ["FREQ=DAILY;INTERVAL=99999999999", "1 to 999999999"],
    ["FREQ=DAILY;COUNT=-1", "COUNT=-1"],
    ["FREQ=DAILY;COUNT=", "COUNT="],
    ["FREQ=DAILY;COUNT=2;UNTIL=20260101", "COUNT or by UNTIL"],
    ["FREQ=DAILY;UNTIL=2026-01-01", "YYYYMMDD"],
    ["FREQ=DAILY;UNTIL=20260101T000000Z", "no time"],
    ["FREQ=DAILY;UNTIL=20260230", "UNTIL=20260230"],
    ["FREQ=DAILY;UNTIL=20261301", "UNTIL=20261301"],
    ["FREQ=DAILY;UNTIL=00000101", "UNTIL=00000101"],
    ["FREQ=YEARLY;BYMONTH=13", "BYMONTH=13"],
    ["FREQ=YEARLY;BYMONTH=-1", "BYMONTH=-1"],
    ["FREQ=MONTHLY;BYMONTHDAY=0", "BYMONTHDAY=0"],
    ["FREQ=MONTHLY;BYMONTHDAY=1,32", "BYMONTHDAY=1,32"],
    ["FREQ=MONTHLY;BYMONTHDAY=1,", "BYMONTHDAY=1,"],
    ["FREQ=MONTHLY;BYMONTHDAY=", "BYMONTHDAY="],
    ["FREQ=WEEKLY;BYMONTHDAY=1", "Use FREQ=MONTHLY"],
    ["FREQ=WEEKLY;BYDAY=", "BYDAY="],
    ["FREQ=WEEKLY;BYDAY=MONDAY", "BYDAY=MONDAY"],
    ["FREQ=WEEKLY;BYDAY=2TU", "or write TU"],
    ["FREQ=MONTHLY;BYDAY=0TU", "1 to 5"],
    ["FREQ=MONTHLY;BYDAY=6TU", "1 to 5"],
    ["FREQ=YEARLY;BYDAY=54TU", "1 to 53"],
    ["FREQ=MONTHLY;BYSETPOS=1", "remove BYSETPOS"],
    ["FREQ=MONTHLY;BYDAY=MO;BYSETPOS=32", "1 to 31"],
    ["FREQ=WEEKLY;WKST=XX", "WKST=XX"],
    ["FREQ=MONTHLY;SKIP=YES", "SKIP=YES"],
  ])("%j is invalid, and the message says %j", async (rrule, words) => {
    const message = expect.stringContaining(words);
    expect(await refusal(rrule)).toEqual({ sqlstate: "PT400", code: "invalid_rule", field: "rrule", message });
  });

  test.each([
    "FREQ=HOURLY",
    "FREQ=MINUTELY",
    "FREQ=SECONDLY",
    "BYHOUR=9;FREQ=DAILY",
    "BYMINUTE=30;FREQ=DAILY",
    "BYSECOND=0;FREQ=DAILY",
    "BYYEARDAY=100;FREQ=YEARLY",
    "BYWEEKNO=20;FREQ=YEARLY",
    "SKIP=FORWARD;FREQ=MONTHLY",
  ])("%s is unsupported, by name", async (rrule) => {
    const message = expect.stringContaining(rrule.replace(/;.*/, ""));
    expect(await refusal(rrule)).toEqual({ sqlstate: "PT400", code: "unsupported_rule", field: "rrule", message });
  });

  test.each([
    "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
    "FREQ=DAILY;INTERVAL=7;BYDAY=MO",
    "FREQ=DAILY;UNTIL=20241231",
    "FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2",
    "FREQ=MONTHLY;INTERVAL=12;BYMONTH=2",
    "FREQ=MONTHLY;BYDAY=1MO;BYMONTHDAY=20",
  ])("%s never lands", async (rrule) => {
    const message = expect.stringContaining("lands on no day from 2025-01-01");
    expect(await refusal(rrule)).toEqual({ sqlstate: "PT422", code: "rule_never_lands", field: "rrule", message });
  });
});

describe("properties", () => {
  const seeded = { seed: 5545, numRuns: 200 };

  function addDays(date: string, days: number): string {
    return new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
  }

  test("splitting a window changes nothing", () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom(...acceptedCases), fc.nat(900), async ({ rrule, start }, offset) => {
        const to = addDays(start, 900);
        const head = await expand(rrule, start, { to: addDays(start, offset) });
        const tail = await expand(rrule, start, { from: addDays(start, offset + 1), to });
        expect([...head, ...tail]).toEqual(await expand(rrule, start, { to }));
      }),
      seeded,
    ));

  test("garbled text is a rule or a refusal, never a raw error", () => {
    const name = fc.constantFrom(..."INTERVAL COUNT UNTIL BYDAY BYMONTHDAY BYMONTH BYSETPOS WKST SKIP".split(" "));
    const scrap = fc.constantFrom(..."0 1 31 99999999999 20250229 - + , ; = . MO -1FR ३ ß %s \\ ' \n".split(" "));
    const part = fc.tuple(name, fc.string({ unit: scrap, maxLength: 3 })).map((pair) => pair.join("="));
    const frequency = fc.constantFrom("FREQ=DAILY", "FREQ=WEEKLY", "FREQ=MONTHLY", "FREQ=YEARLY");
    const nearMiss = fc.tuple(frequency, part).map((parts) => parts.join(";"));

    return fc.assert(
      fc.asyncProperty(fc.oneof(fc.string(), nearMiss, nearMiss), async (text) => {
        await expand(text, "2025-01-01", { limit: 1 }).catch((error) => expect(error.code).toMatch(/^PT4\d\d$/));
      }),
      { ...seeded, numRuns: 600 },
    );
  });
});
