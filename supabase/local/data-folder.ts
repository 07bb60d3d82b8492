import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { lockFolder } from "./folder-lock.ts";
import { StartError } from "./start-error.ts";

const keysSchema = z.object({
  publishableKey: z.string().startsWith("sb_publishable_"),
  secretKey: z.string().startsWith("sb_secret_"),
  jwtSecret: z.string().min(32),
});

export type Keys = z.infer<typeof keysSchema>;

export interface DataFolder {
  path: string;
  keys: Keys;
  /** Writes `env`, which is there only while the stack serves, so that a script can wait for it. */
  announce(url: string): void;
  close(): void;
}

export async function openDataFolder(dataDir: string): Promise<DataFolder> {
  const path = resolve(dataDir);
  const envFile = join(path, "env");
  mkdirSync(path, { recursive: true, mode: 0o700 });

  const unlock = await lockFolder(path);
  try {
    rmSync(envFile, { force: true });
    const keys = readOrCreateKeys(join(path, "keys.json"));
    return {
      path,
      keys,
      announce(url) {
        writePrivately(
          envFile,
          `SUPABASE_URL=${url}\nSUPABASE_PUBLISHABLE_KEY=${keys.publishableKey}\nSUPABASE_SECRET_KEY=${keys.secretKey}\n`,
        );
      },
      close() {
        rmSync(envFile, { force: true });
        unlock();
      },
    };
  } catch (error) {
    unlock();
    throw error;
  }
}

function readOrCreateKeys(file: string): Keys {
  if (!existsSync(file)) {
    const random = () => randomBytes(24).toString("hex");
    const keys = {
      publishableKey: `sb_publishable_${random()}`,
      secretKey: `sb_secret_${random()}`,
      jwtSecret: random(),
    };
    writePrivately(file, JSON.stringify(keys, null, 2));
  }
  const text = readFileSync(file, "utf8");
  try {
    return keysSchema.parse(JSON.parse(text));
  } catch {
    throw new StartError(`${file} is damaged. Delete it to get new keys; the data is kept.`);
  }
}

/** Renamed into place, so that neither a reader nor a crash meets half a file. */
function writePrivately(file: string, content: string): void {
  writeFileSync(`${file}.new`, content, { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
