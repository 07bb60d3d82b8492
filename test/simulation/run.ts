import { InvalidArgumentError, program } from "commander";
import { type Simulation, simulate } from "./simulate.ts";
import { Tally } from "./tally.ts";

function wholeNumber(text: string): number {
  if (!/^\d{1,12}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const simulation = program
  .name("npm run simulate --")
  .description("Drives a throwaway Postgres with races, lost answers and crashes, and holds its books to a model.")
  .requiredOption("--seed <number>", "chooses the calls and the faults", wholeNumber)
  .option("--operations <number>", "how many calls to make, at least", wholeNumber, 10_000)
  .option("--crashes <number>", "how many times to crash Postgres", wholeNumber, 3)
  .parse()
  .opts<Simulation>();
if (simulation.operations === 0) program.error("--operations must be at least 1.");

const tally = new Tally();
const started = performance.now();

function showProgress(): void {
  const seconds = (performance.now() - started) / 1000;
  console.log(
    `${Math.round(seconds)} s: ${tally.operations} operations (${Math.round(tally.operations / seconds)} a second), ` +
      `${tally.faults.crash} crashes, ${tally.checked.books} books checked, ${Math.round(process.memoryUsage.rss() / 1e6)} MB`,
  );
}

setInterval(showProgress, 10_000).unref();
try {
  await simulate(simulation, tally);
  console.table(Object.fromEntries(Object.entries(tally.calls).sort()));
  console.log({ faults: tally.faults, "unknown, and found by looking": tally.unretried, checked: tally.checked });
  showProgress();
  console.log(`Seed ${simulation.seed} passed.`);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
