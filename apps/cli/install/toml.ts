import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { cut, type Format, joinLines, type Path, splice } from "./config.ts";

interface Entry {
  path: Path;
  node: AST.TOMLTable | AST.TOMLKeyValue;
}

const startsWith = (path: Path, start: Path) => start.every((key, index) => path[index] === key);

/** Every table and key, in the file's order, by its full path. */
function entries(text: string): Entry[] {
  const walk = (nodes: Entry["node"][], parent: Path): Entry[] =>
    nodes.flatMap((node) => {
      const path = [...parent, ...getStaticTOMLValue(node.key)];
      const inner =
        node.type === "TOMLTable" ? node.body : node.value.type === "TOMLInlineTable" ? node.value.body : [];
      return [{ path, node }, ...walk(inner, path)];
    });
  return walk(parseTOML(text).body[0].body, []);
}

function valueAt(text: string, path: Path): AST.TOMLContentNode | undefined {
  const node = entries(text).find((entry) => entry.path.length === path.length && startsWith(entry.path, path))?.node;
  return node?.type === "TOMLKeyValue" ? node.value : undefined;
}

/** TOML lets a table be written in one way only, so a new key follows the way that its table has taken. */
function add(text: string, path: Path, literal: string): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const table = path.slice(0, -1);
  const pair = (depth: number) => `${path.slice(depth).join(".")} = ${literal}`;
  const all = entries(text);

  for (const { path: found, node } of all.toReversed()) {
    if (!startsWith(table, found)) continue;
    if (node.type === "TOMLKeyValue" && node.value.type === "TOMLInlineTable") {
      const at = node.value.range[0] + 1;
      return splice(text, [at, at], ` ${pair(found.length)}${node.value.body.length > 0 ? "," : " "}`);
    }
    if (node.type === "TOMLTable" && found.length === table.length) {
      const at = node.range[0] + text.slice(node.range[0]).search(/\r?\n|$/);
      return splice(text, [at, at], newline + pair(found.length));
    }
  }
  for (const { path: found, node } of all) {
    const depth = found.length - node.key.keys.length;
    if (node.type === "TOMLKeyValue" && startsWith(found, table) && depth < table.length) {
      return splice(text, [node.range[0], node.range[0]], pair(depth) + newline);
    }
  }
  return (
    text + [...(text.endsWith("\n") ? [] : [""]), "", `[${table.join(".")}]`, pair(table.length), ""].join(newline)
  );
}

function remove(text: string, path: Path): string {
  const node = entries(text).findLast((entry) => startsWith(entry.path, path))?.node;
  if (!node) return text;
  if (node.parent.type === "TOMLInlineTable") {
    const parts = node.parent.body.map(({ range }) => range);
    return remove(cut(text, parts, parts.indexOf(node.range)), path);
  }
  const head = text.slice(0, node.range[0]);
  const unspaced = node.type === "TOMLTable" ? head.replace(/(?<=\n)\r?\n$/, "") : head;
  return remove(joinLines(unspaced, text.slice(node.range[1])), path);
}

export const toml: Format = {
  remove,
  parse(text) {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      throw error instanceof ParseError ? new Error(`${error.message} on line ${error.lineNumber}`) : error;
    }
  },
  set(text, path, value) {
    const literal = JSON.stringify(value).replaceAll('","', '", "');
    const present = valueAt(text, path);
    return present ? splice(text, present.range, literal) : add(text, path, literal);
  },
  items(text, path) {
    const value = valueAt(text, path);
    return value?.type === "TOMLArray" ? value.elements.map(({ range }) => range) : [];
  },
};
