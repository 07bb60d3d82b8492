import type { TestDatabase } from "../support/database.ts";

/** SQL that runs `change` as only a superuser could: past the append-only triggers and the foreign keys. */
export function behindTriggers(change: string): string {
  const switchTo = (state: string) => `
    for target in select tgrelid from pg_trigger where tgname = 'append_only' loop
      execute format('alter table %s ${state} trigger append_only', target);
    end loop;`;
  return `do $tamper$ declare target regclass; begin
    set local search_path = ledger_private; set local session_replication_role = replica;
    ${switchTo("disable")} ${change}; ${switchTo("enable always")} end $tamper$`;
}

export async function tamper(db: TestDatabase, change: string): Promise<void> {
  await db.superuser(behindTriggers(change));
}
