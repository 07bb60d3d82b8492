// Compares loads that keep the cores busy. A shared machine's speed swings by a fifth within seconds, so each load keeps its
// connections and is paused and resumed, and all take many short turns.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Load, pgbench } from "./pgbench.ts";

/** For new connections to plan what a pool's have planned already. */
const WARM_UP_MS = 1500;

interface Pace {
  turns: number;
  /** Not counted: the calls of the load before end, and this one's get going. */
  handover_ms: number;
  counted_ms: number;
}
const SHORT_CALLS: Pace = { turns: 60, handover_ms: 80, counted_ms: 300 };
export const LONG_CALLS: Pace = { turns: 8, handover_ms: 300, counted_ms: 2000 };

/** `of` is a load's transactions a second over all of its turns, and `error` the standard error of a ratio. */
export async function busyRace<Name extends string>(loads: Partial<Record<Name, Load>>, pace = SHORT_CALLS) {
  const folder = await mkdtemp(join(tmpdir(), "onceledger-bench-"));
  const runners = new Map<string, ReturnType<typeof start>>();
  try {
    for (const [name, load] of Object.entries<Load>(loads)) {
      runners.set(name, start(load, join(folder, name)));
      await sleep(WARM_UP_MS);
      runners.get(name).signal("SIGSTOP");
    }
    const order = [...runners.values()];
    for (let turn = 0; turn < pace.turns; turn++) {
      // Back and forth, so that no load always meets the writes that one other left behind.
      for (const runner of order.reverse()) await runner.takeTurn(pace);
    }
    const rates = {} as Record<Name, number[]>;
    for (const [name, runner] of runners) rates[name] = await runner.finish();
    const of = (name: Name) => mean(rates[name]);
    const ratio = (name: Name, to: Name) => of(name) / of(to);
    function error(name: Name, to: Name): number {
      const squares = rates[name].map((rate, turn) => (rate - ratio(name, to) * rates[to][turn]) ** 2);
      return Math.sqrt(mean(squares) / (pace.turns - 1)) / of(to);
    }
    return { of, ratio, error };
  } finally {
    for (const runner of runners.values()) runner.signal("SIGKILL");
    await rm(folder, { recursive: true });
  }
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;

function start(load: Load, logPrefix: string) {
  const run = pgbench(load, [`--client=${load.clients ?? 20}`, "--time=3600", "--log", `--log-prefix=${logPrefix}`]);
  // A failure is thrown by `finish`.
  run.catch(() => {});
  const signal = (name: NodeJS.Signals) => run.child.kill(name);
  const turns: { from: number; to: number }[] = [];

  return {
    signal,
    async takeTurn({ handover_ms, counted_ms }: Pace) {
      signal("SIGCONT");
      await sleep(handover_ms);
      const from = Date.now();
      await sleep(counted_ms);
      turns.push({ from, to: Date.now() });
      signal("SIGSTOP");
    },
    /** The rate of each turn. */
    async finish(): Promise<number[]> {
      // The alarm tells pgbench that its time is up.
      signal("SIGALRM");
      signal("SIGCONT");
      await run;
      const log = await readFile(`${logPrefix}.${run.child.pid}`, "utf8");
      // Client, count, latency, script, and the time of the end. A failed transaction has a word for its latency.
      const rows = [...log.matchAll(/^\d+ \d+ \d+ \d+ (\d+) (\d+)$/gm)];
      const endings = rows.map(([, seconds, micros]) => Number(seconds) * 1000 + Number(micros) / 1000);
      return turns.map(({ from, to }) => (1000 * endings.filter((at) => from <= at && at < to).length) / (to - from));
    },
  };
}
