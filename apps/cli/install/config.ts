import { Mistake } from "../exit.ts";

export type Path = string[];
export type Span = [start: number, end: number];

/** Edits of a config file's text that leave the rest of it, comments too, as it was. */
export interface Format {
  /** Throws if the text is malformed. */
  parse(text: string): unknown;
  set(text: string, path: Path, value: boolean | string[]): string;
  remove(text: string, path: Path): string;
  /** Where each item of a list stands. */
  items(text: string, path: Path): Span[];
}

const GAP = String.raw`(?:\s|(?:#|//)[^\n]*\n|/\*(?:(?!\*/)[^])*\*/)*`;
const NEXT_COMMA = new RegExp(`^(${GAP}),[ ]?`);

export function splice(text: string, [start, end]: Span, insert = ""): string {
  return text.slice(0, start) + insert + text.slice(end);
}

/** Takes one of several comma-separated parts out, with its comma. */
export function cut(text: string, parts: Span[], index: number): string {
  const [part, previous] = [parts[index], parts[index - 1]];
  if (!part) return text;
  const [head, tail] = [text.slice(0, part[0]), text.slice(part[1])];
  if (NEXT_COMMA.test(tail)) return joinLines(head, tail.replace(NEXT_COMMA, "$1"));
  const from = previous?.[1] ?? head.length;
  return joinLines(head.slice(0, from) + head.slice(from).replace(NEXT_COMMA, "$1"), tail);
}

/** Joins what stood around a removed part, less its line if nothing else was on it. */
export function joinLines(head: string, tail: string): string {
  const wasAlone = /(^|\n)[ \t]*$/.test(head) && /^[ \t]*\r?\n/.test(tail);
  return wasAlone ? head.replace(/[ \t]*$/, "") + tail.replace(/^[ \t]*\r?\n/, "") : head + tail;
}

export class Config {
  #values: unknown;

  constructor(
    readonly name: string,
    public text: string,
    private readonly format: Format,
  ) {
    this.#become(text, "cannot be read");
  }

  get(path: Path): unknown {
    return path.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], this.#values);
  }

  list(path: Path): unknown[] | undefined {
    const value = this.get(path);
    if (value === undefined || Array.isArray(value)) return value;
    throw new Mistake(`${path.join(".")} in supabase/${this.name} is not a list.`);
  }

  set(path: Path, value: boolean | string[]): void {
    if (this.get(path) !== value) this.#become(this.format.set(this.text, path, value));
  }

  remove(path: Path): void {
    if (this.get(path) !== undefined) this.#become(this.format.remove(this.text, path));
  }

  /** Adds to the end of a list. One that is missing or empty starts from `defaults`. */
  include(path: Path, item: string, defaults: string[] = []): void {
    if (this.list(path)?.includes(item)) return;
    const end = this.format.items(this.text, path).at(-1)?.[1];
    if (end === undefined) this.set(path, [...defaults, item]);
    else this.#become(splice(this.text, [end, end], `, ${JSON.stringify(item)}`));
  }

  exclude(path: Path, item: string): void {
    this.#become(cut(this.text, this.format.items(this.text, path), this.list(path)?.indexOf(item) ?? -1));
  }

  #become(text: string, failure = "cannot be edited as it is laid out"): void {
    try {
      this.#values = this.format.parse(text);
    } catch (error) {
      throw new Mistake(`supabase/${this.name} ${failure}: ${(error as Error).message}. Nothing was written.`);
    }
    this.text = text;
  }
}
