import {
  applyEdits,
  findNodeAtLocation,
  modify,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { cut, type Format, type Path, type Span } from "./config.ts";

const OPTIONS = { allowTrailingComma: true };

function childrenAt(text: string, path: Path) {
  const root = parseTree(text, [], OPTIONS);
  return (root && findNodeAtLocation(root, path)?.children) ?? [];
}

function items(text: string, path: Path): Span[] {
  return childrenAt(text, path).map(({ offset, length }) => [offset, offset + length]);
}

export const jsonc: Format = {
  items,
  parse(text) {
    const errors: ParseError[] = [];
    const values: unknown = parse(text.replace(/^\uFEFF/, " "), errors, OPTIONS);
    const [first] = errors;
    if (!first) return values;
    throw new Error(`${printParseErrorCode(first.error)} on line ${text.slice(0, first.offset).split("\n").length}`);
  },
  set(text, path, value) {
    const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +(?=")/m.exec(text)?.[0].length ?? 2 };
    return applyEdits(text, modify(text, path, value, { formattingOptions }));
  },
  // The library's own removal takes the neighbours' comments with it.
  remove(text, path) {
    const parent = path.slice(0, -1);
    const index = childrenAt(text, parent).findIndex(({ children }) => children?.[0]?.value === path.at(-1));
    return cut(text, items(text, parent), index);
  },
};
