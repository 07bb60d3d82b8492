import { createHash, randomBytes } from "node:crypto";
import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { refuseToWrite } from "../files.ts";
import { checksumLine } from "./format.ts";

const CHUNK_LENGTH = 2 ** 16;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Writes the lines that `fill` gives, and their checksum. The file gets its name only once it is whole and on the disk.
 * Writing blocks, so a slow disk holds back whatever gives the lines, and none pile up in memory.
 */
export async function writeBackupFile<Result>(
  path: string,
  fill: (writeLine: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  const partial = `${path}.${randomBytes(4).toString("hex")}.partial`;
  const hash = createHash("sha256");
  let chunk = "";

  function onDisk<Value>(step: () => Value): Value {
    try {
      return step();
    } catch (error) {
      refuseToWrite(path, error as Error);
    }
  }
  function requireNew(): void {
    if (existsSync(path)) throw new Error("it exists already");
  }
  function flush(): void {
    hash.update(chunk);
    writeFileSync(file, chunk);
    chunk = "";
  }
  function abandon(signal: NodeJS.Signals): void {
    rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  }

  onDisk(requireNew);
  const file = onDisk(() => openSync(partial, "wx", 0o600));
  for (const signal of SIGNALS) process.once(signal, abandon);
  try {
    const result = await fill((line) => {
      chunk += `${line}\n`;
      if (chunk.length >= CHUNK_LENGTH) onDisk(flush);
    });
    onDisk(() => {
      flush();
      writeFileSync(file, checksumLine(hash.digest("hex")));
      fsyncSync(file);
      requireNew();
      renameSync(partial, path);
    });
    return result;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abandon);
    closeSync(file);
    rmSync(partial, { force: true });
  }
}
