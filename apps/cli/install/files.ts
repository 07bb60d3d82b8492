import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, sep } from "node:path";

/** Text by relative path, with forward slashes. */
export type Files = Map<string, string>;
/** Null removes a file. */
export type Changes = Map<string, string | null>;

export function readText(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : undefined;
}

export function list(folder: string, recursive = false): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive, encoding: "utf8" })
    .map((name) => name.replaceAll(sep, "/"))
    .sort();
}

export function readFiles(folder: string): Files {
  const files: Files = new Map();
  for (const path of list(folder, true)) {
    const text = readText(join(folder, path));
    if (text !== undefined) files.set(path, text);
  }
  return files;
}

/** The files of one subfolder, by their paths inside it. */
export function within(files: Files, folder: string): Files {
  const inside = [...files].filter(([path]) => path.startsWith(`${folder}/`));
  return new Map(inside.map(([path, text]) => [path.slice(folder.length + 1), text]));
}

/** Touches only what differs, and returns a line for each. No file is ever seen half written. */
export function writeFiles(folder: string, changes: Changes): string[] {
  const done: string[] = [];
  for (const [name, text] of changes) {
    const path = join(folder, name);
    const earlier = readText(path) ?? null;
    if (text === earlier) continue;
    if (text === null) {
      rmSync(path);
      for (let parent = dirname(path); list(parent).length === 0; parent = dirname(parent)) rmdirSync(parent);
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(`${path}.partial`, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
      renameSync(`${path}.partial`, path);
    }
    done.push(`${text === null ? "removed" : earlier === null ? "added  " : "updated"} ${name}`);
  }
  return done;
}
