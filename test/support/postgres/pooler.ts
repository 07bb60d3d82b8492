import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { isRoot } from "../machine.ts";
import { onFreePort, unprivilegedAccount } from "./cluster.ts";

const PGBOUNCER = "/usr/sbin/pgbouncer";

// Round robin gives each transaction another backend, so nothing can lean on a session.
const config = (serverPort: number, port: number) => `[databases]
* = host=127.0.0.1 port=${serverPort} user=authenticator connect_query='set test.pooled = on'
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
default_pool_size = 30
max_client_conn = 400
`;

/** Debian's pgbouncer in transaction mode, for the API's login to every database of a server. */
export async function startPooler(serverPort: number): Promise<{ port: number; stop(): Promise<void> }> {
  if (!existsSync(PGBOUNCER)) throw new Error("PGBOUNCER is set. Run `sudo apt-get install pgbouncer` first.");
  const folder = await mkdtemp(join(tmpdir(), "onceledger-pgbouncer-"));
  await chmod(folder, 0o755);
  const file = join(folder, "pgbouncer.ini");
  const port = await onFreePort((free) => writeFile(file, config(serverPort, free)));

  // The shell ends pgbouncer when its input closes, which happens even if this process is killed outright.
  const shell = spawn("sh", ["-c", '"$0" "$1" & exec 2>&-; read -r _; kill $!; wait', PGBOUNCER, file], {
    cwd: "/",
    stdio: ["pipe", "ignore", "pipe"],
    ...(isRoot ? unprivilegedAccount() : {}),
  });
  const exited = once(shell, "exit");
  const stop = async () => {
    shell.stdin.end();
    await exited;
    await rm(folder, { recursive: true });
  };

  const log: string[] = [];
  for await (const line of createInterface(shell.stderr)) {
    if (line.includes("process up")) {
      setImmediate(() => shell.stderr.resume());
      return { port, stop };
    }
    log.push(line);
  }
  await stop();
  throw new Error(`pgbouncer did not start:\n${log.join("\n")}`);
}
