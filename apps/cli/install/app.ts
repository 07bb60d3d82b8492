import { join, resolve } from "node:path";
import { Option } from "commander";
import { Mistake } from "../exit.ts";
import { printable } from "../terminal.ts";
import { Config } from "./config.ts";
import { type Changes, readText, writeFiles } from "./files.ts";
import { jsonc } from "./jsonc.ts";
import { toml } from "./toml.ts";

/** In the Supabase CLI's order: once there is a JSON file, it ignores the TOML. */
const CONFIG_FILES = ["config.jsonc", "config.json", "config.toml"];

export interface AppOptions {
  dir: string;
}

export function dirOption(): Option {
  return new Option("--dir <path>", "the app's folder, which holds supabase/").default(".");
}

/** An app's supabase/ folder. Changes are gathered first and saved last, so a refusal writes nothing. */
export interface App {
  folder: string;
  config: Config;
  changes: Changes;
}

export function openApp({ dir }: AppOptions): App {
  const folder = resolve(dir, "supabase");
  for (const name of CONFIG_FILES) {
    const text = readText(join(folder, name));
    if (text === undefined) continue;
    return { folder, config: new Config(name, text, name.endsWith(".toml") ? toml : jsonc), changes: new Map() };
  }
  throw new Mistake(`${folder} has no config.jsonc or config.toml. Run \`supabase init\` first, or pass --dir.`);
}

export function save({ folder, config, changes }: App): void {
  const done = writeFiles(folder, new Map([...changes, [config.name, config.text]]));
  console.log(done.length > 0 ? [`In ${folder}:`, ...done].map(printable).join("\n  ") : "Nothing to change.");
}

export function printSteps(steps: string[]): void {
  console.log(["\nWhat remains:", ...steps.map((step, index) => `${index + 1}. ${step}`)].join("\n  "));
}

/** Turns the file system's refusal, such as a folder that may not be written, into a message without a stack. */
export function explainFileError(error: unknown): never {
  if (!(error instanceof Error && "syscall" in error)) throw error;
  throw new Mistake(`${error.message}\nMend that and run the command again: it goes on where it stopped.`);
}
