import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpathSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hasCode, StartError } from "./start-error.ts";

/**
 * Keeps a second stack out of a data folder, and returns the function that lets go. The lock is a listening socket:
 * unlike a pid file or a heartbeat, it ends exactly when its process does, however that happens.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const name = `onceledger-${createHash("sha256").update(realpathSync(folder)).digest("hex").slice(0, 24)}`;
  const address = process.platform === "linux" ? `\0${name}` : await socketFile(name);
  const lock = createServer((visitor) => visitor.destroy());
  try {
    await once(lock.listen(address), "listening");
  } catch (error) {
    if (!hasCode(error, "EADDRINUSE")) throw error;
    throw new StartError(`${folder} is in use by another \`npm start\`. Stop that one, or set DATA_DIR.`);
  }
  return () => void lock.close();
}

/** Only Linux has sockets without a file. Elsewhere a killed process leaves its file behind, with nobody listening. */
async function socketFile(name: string): Promise<string> {
  const path = join(tmpdir(), name);
  const probe = connect(path);
  await once(probe, "connect").catch(() => rmSync(path, { force: true }));
  probe.destroy();
  return path;
}
