import { type FileHandle, open, readFile, stat } from "node:fs/promises";
import { Mistake } from "./exit.ts";

const WRITE_REASONS: Record<string, string> = {
  ENOENT: "there is no such folder",
  EEXIST: "it exists already",
  EACCES: "you may not write there",
};

const READ_REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "you may not read it",
};

export function readGivenFile(path: string): Promise<Buffer> {
  return readFile(path).catch((error) => refuseToRead(path, error));
}

/** For a file that is too large to hold, and is read more than once. */
export async function openGivenFile(path: string): Promise<FileHandle> {
  const stats = await stat(path).catch((error) => refuseToRead(path, error));
  if (!stats.isFile()) refuseToRead(path, new Error("it is a folder or a pipe, and not a file"));
  return open(path).catch((error) => refuseToRead(path, error));
}

function refuseToRead(path: string, { code = "", message }: NodeJS.ErrnoException): never {
  throw new Mistake(`Cannot read ${JSON.stringify(path)}: ${READ_REASONS[code] ?? message}.`);
}

export function refuseToWrite(path: string, { code = "", message }: NodeJS.ErrnoException): never {
  throw new Mistake(`Cannot write ${JSON.stringify(path)}: ${WRITE_REASONS[code] ?? message}.`);
}
