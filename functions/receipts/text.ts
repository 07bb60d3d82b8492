import { create, type Font } from "fontkit";
import { bold, regular } from "./fonts.generated.js";

export type Weight = "regular" | "bold";

export const MISSING = "\uFFFD";

const opened: Partial<Record<Weight, Font>> = {};
const segmenter = new Intl.Segmenter("en");

/** Opened once for each worker: fontkit keeps the shaping tables that it has read. */
export function font(weight: Weight): Font {
  opened[weight] ??= create(decode({ regular, bold }[weight])) as Font;
  return opened[weight];
}

function decode(base64: string): Uint8Array {
  const binary = atob(base64);
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

function graphemes(text: string): string[] {
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** Marks each letter that the fonts lack, and drops what has no shape. The two joiners stay: they choose half forms. */
export function printable(text: string): string {
  const plain = text
    .normalize("NFC")
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/(?!\n)\p{Cc}/gu, " ")
    .replace(/(?!\p{Join_Control})\p{Default_Ignorable_Code_Point}/gu, "");
  if (isCovered(plain)) return plain;
  return graphemes(plain)
    .map((letter) => (isCovered(letter) ? letter : MISSING))
    .join("");
}

function isCovered(text: string): boolean {
  return [...text].every((char) => char === "\n" || font("regular").hasGlyphForCodePoint(char.codePointAt(0) ?? 0));
}

/** fontkit shapes a string by the first script in it, so Devanagari goes apart from its neighbours: at odd indexes. */
export function scriptRuns(text: string): string[] {
  return text.split(/(\p{Script=Devanagari}[\p{Script=Devanagari}\p{M}\p{Join_Control}]*)/u);
}

/** Breaks at spaces, and between the letters of a word that is wider than a line. */
export function wrap(text: string, width: number, measure: (text: string) => number): string[] {
  const lines: string[] = [];
  for (const paragraph of text.split("\n")) {
    let line = "";
    let used = 0;
    for (const word of paragraph.split(" ").filter(Boolean)) {
      const pieces = measure(word) > width ? graphemes(word) : [word];
      for (const [index, piece] of pieces.entries()) {
        const next = line && index === 0 ? ` ${piece}` : piece;
        if (line && used + measure(next) > width) {
          lines.push(line);
          [line, used] = [piece, measure(piece)];
        } else {
          [line, used] = [line + next, used + measure(next)];
        }
      }
    }
    if (line) lines.push(line);
  }
  return lines;
}
