import { Cron } from "croner";
import type { Database } from "./database.ts";
import { messageOf, StartError } from "./start-error.ts";

type Owner = Pick<Database, "query" | "exec">;

interface Job {
  id: string;
  name: string;
  schedule: string;
  command: string;
}

function listJobs(database: Owner): Promise<Job[]> {
  return database.query<Job>(
    `select jobid::text as id, coalesce(jobname, jobid::text) as name, schedule, command
     from cron.job where active order by jobid`,
  );
}

/** Runs every scheduled job once, now. */
export async function runJobs(database: Owner): Promise<void> {
  for (const job of await listJobs(database)) await database.exec(job.command);
}

/** Leaves the history that pg_cron would, which is how `health` knows that the jobs run. */
async function runAndRecord(database: Owner, job: Job): Promise<void> {
  const startedAt = new Date().toISOString();
  const record = (status: string, message: string | null) =>
    database.query(
      `insert into cron.job_run_details (jobid, command, status, return_message, start_time, end_time)
       values ($1, $2, $3, $4, $5, now())`,
      [job.id, job.command, status, message, startedAt],
    );
  try {
    await database.exec(job.command);
  } catch (error) {
    await record("failed", messageOf(error));
    throw error;
  }
  await record("succeeded", null);
}

/** Stands in for pg_cron, and returns the function that stops it. Each job also runs at once, to make up for downtime. */
export async function startTimer(database: Owner): Promise<() => void> {
  // As under pg_cron, a job that fails is tried again at its next time.
  const run = (job: Job) =>
    runAndRecord(database, job).catch((error: unknown) => console.error(`Job ${job.name} failed: ${messageOf(error)}`));

  const jobs = await listJobs(database);
  for (const job of jobs) await run(job);
  const timers = jobs.map((job) => new Cron(job.schedule, { timezone: "UTC", protect: true }, () => run(job)));
  return () => {
    for (const timer of timers) timer.stop();
  };
}

/** Without pg_cron the ledger would serve, and silently post nothing by itself. */
export async function requirePgCron(database: Owner): Promise<void> {
  const [server] = await database.query<{ name: string; served: string | null; launches: string | null }>(
    `select current_database() as name,
       (select setting from pg_settings where name = 'cron.database_name') as served,
       (select setting from pg_settings where name = 'cron.launch_active_jobs') as launches`,
  );
  const standIn = await database.query(
    "select where to_regnamespace('cron') is not null and not exists (select from pg_extension where extname = 'pg_cron')",
  );
  const refuse = (wayOut: string) => new StartError(`pg_cron cannot run jobs in DATABASE_URL's database: ${wayOut}.`);

  if (!server?.served) throw refuse("install it, add it to shared_preload_libraries and restart Postgres");
  if (server.served !== server.name) {
    throw refuse(`it serves "${server.served}". Use that one, or set cron.database_name to "${server.name}"`);
  }
  if (server.launches === "off") throw refuse("turn cron.launch_active_jobs on");
  if (standIn.length > 0) {
    throw refuse("schema cron is a stand-in from before pg_cron was loaded. Install into a new database");
  }
}
