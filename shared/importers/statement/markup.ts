// A bank's XML or SGML file as a tree of elements.
import { Parser } from "htmlparser2";
import { refuseFile } from "../../tables/error.ts";

export interface Element {
  /** In capitals, without a namespace prefix. */
  name: string;
  attributes: Record<string, string>;
  text: string;
  children: Element[];
}

const MAX_MEGABYTES = 50;
const MAX_ELEMENTS = 3_000_000;
const MAX_DEPTH = 200;

export function decodeMarkup(file: Uint8Array | ArrayBuffer): string {
  if (file.byteLength > MAX_MEGABYTES * 1_000_000) {
    refuseFile(`The file is larger than ${MAX_MEGABYTES} MB. Download a shorter period.`);
  }
  const bytes = file instanceof Uint8Array ? file : new Uint8Array(file);
  const declared = markedEncoding(bytes) ?? declaredEncoding(bytes);
  // Banks often write UTF-8 under an older header, and text in another encoding is hardly ever valid as UTF-8.
  return (
    decodeAs("utf-8", bytes) ??
    decodeAs(declared, bytes) ??
    refuseFile(`The file cannot be read as text in ${declared}. Download it again, or save it as UTF-8.`)
  );
}

/** The encoding that a byte order mark of UTF-16 gives. */
export function markedEncoding([first, second]: Uint8Array): string | undefined {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : undefined;
}

function declaredEncoding(bytes: Uint8Array): string {
  const header = new TextDecoder().decode(bytes.subarray(0, 1000));
  const label = /encoding\s*[=:]\s*["']?([\w-]+)/i.exec(header)?.[1] ?? "utf-8";
  if (label.toUpperCase() !== "USASCII") return label;
  const charset = /CHARSET\s*:\s*(\d{3,4}\b|ISO-[\d-]+)/i.exec(header)?.[1] ?? "1252";
  if (charset === "8859") return "iso-8859-1";
  return /^\d/.test(charset) ? `windows-${charset}` : charset;
}

function decodeAs(encoding: string, bytes: Uint8Array): string | undefined {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Unless it streams, some versions of Node read windows-1252 as Latin-1, which has no euro sign.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

/** The document. Only XML's own five entities and numbered characters are decoded, so nothing expands or is fetched. */
export function parseMarkup(text: string, needsEndTag: (name: string) => boolean): Element {
  const document: Element = { name: "", attributes: {}, text: "", children: [] };
  const ancestors: Element[] = [];
  let current = document;
  let count = 0;

  const handlers: ConstructorParameters<typeof Parser>[0] = {
    onprocessinginstruction(_name, data) {
      if (/!ENTITY/i.test(data)) refuseFile("The file declares entities of its own, which no bank's statement does.");
    },
    onopentag(tag, attributes) {
      if (++count > MAX_ELEMENTS) refuseFile(`The file has more than ${MAX_ELEMENTS} tags. Download a shorter period.`);
      if (ancestors.length >= MAX_DEPTH) refuseFile(`The file nests more than ${MAX_DEPTH} tags, so it is damaged.`);
      const element = { name: tag.slice(tag.indexOf(":") + 1).toUpperCase(), attributes, text: "", children: [] };
      current.children.push(element);
      ancestors.push(current);
      current = element;
    },
    ontext(part) {
      if (current.children.length === 0) current.text += part;
    },
    onclosetag(tag, isImplied) {
      const element = current;
      current = ancestors.pop() ?? document;
      if (!isImplied || (element.children.length === 0 && element.text === "")) return;
      if (needsEndTag(element.name)) {
        refuseFile(`<${tag.slice(0, 40)}> is never closed, so the file is cut short or damaged. Download it again.`);
      }
      // In SGML a value needs no end tag: what seemed to be inside it comes after it.
      for (const sibling of element.children.splice(0)) current.children.push(sibling);
    },
  };
  new Parser(handlers, { xmlMode: true }).end(text);
  return document;
}

/** The elements at a path such as "Acct/Id/IBAN". */
export function all(parent: Element | undefined, path: string): Element[] {
  let found = parent ? [parent] : [];
  for (const step of path.toUpperCase().split("/")) {
    found = found.flatMap(({ children }) => children.filter(({ name }) => name === step));
  }
  return found;
}

/** The texts at the paths, each on one line, without the empty ones. */
export function texts(parent: Element | undefined, ...paths: string[]): string[] {
  return paths
    .flatMap((path) => all(parent, path))
    .map(({ text }) => text.replace(/[\s\p{Cc}]+/gu, " ").trim())
    .filter(Boolean);
}

export function textAt(parent: Element | undefined, ...paths: string[]): string | undefined {
  return texts(parent, ...paths)[0];
}
