import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import readXlsxFile from "read-excel-file/universal";
import { type Cell, type Sheet, TOP_ROWS } from "./cell.ts";
import { refuseFile, TableError } from "./error.ts";

const MAX_UNPACKED_MB = 200;
const MAX_CELLS = 20_000_000;

const ERROR_TYPE = /(<(?:\w+:)?c\s[^<>]*\bt=)["']e["']/g;
const FORMULA_WITHOUT_RESULT = /<c\s([^<>]*)><f\b[^<>]*(?:\/>|>[^<]*<\/f>)(?:<v ?\/>|<v><\/v>)?<\/c>/g;
const FILLED_CELL = /<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>/]*>/g;
const ROW = /<(?:\w+:)?row\s[^<>]*?\br=["'](\d+)/g;

export function isZip(bytes: Uint8Array): boolean {
  return [0x50, 0x4b, 3, 4].every((byte, index) => bytes[index] === byte);
}

export async function xlsxSheets(bytes: Uint8Array): Promise<Sheet[]> {
  try {
    const sheets = await readXlsxFile(repack(bytes).buffer as ArrayBuffer, { parseNumber: (number) => ({ number }) });
    return sheets.map(({ sheet, data }) => ({
      name: sheet,
      top: data.slice(0, TOP_ROWS).map((row) => row.map(toCell)),
      rows: () => data.map((row) => row.map(toCell)),
    }));
  } catch (error) {
    if (error instanceof TableError) throw error;
    refuseFile('The file is damaged, or is not an XLSX workbook. Save it again as .xlsx or "CSV UTF-8".');
  }
}

/** The workbook, once it is known to fit in memory, with its broken formulas made visible. */
function repack(bytes: Uint8Array): Uint8Array {
  let unpackedBytes = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      unpackedBytes += originalSize;
      if (unpackedBytes > MAX_UNPACKED_MB * 1e6) {
        refuseFile(`The workbook unpacks to more than ${MAX_UNPACKED_MB} MB. Split it, or save the sheet as CSV.`);
      }
      return true;
    },
  });
  let cells = 0;
  for (const [name, part] of Object.entries(parts)) {
    const xml = strFromU8(part);
    if (!xml.includes("sheetData")) continue;
    cells += extent(xml);
    if (cells > MAX_CELLS) refuseFile(`The workbook spans more than ${MAX_CELLS} cells. Delete far-off cells.`);
    parts[name] = strToU8(showBrokenFormulas(xml));
  }
  return zipSync(parts, { level: 0 });
}

// The library fills the whole rectangle, so one far-off cell could take all the memory.
function extent(xml: string): number {
  let [width, height, lastRow] = [0, 0, 0];
  for (const [, letters = "", row] of xml.matchAll(FILLED_CELL)) {
    const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    width = Math.max(width, column);
    height = Math.max(height, Number(row));
  }
  for (const [, row] of xml.matchAll(ROW)) lastRow = Math.max(lastRow, Number(row));
  return Math.max(width * height, lastRow);
}

// The library reads #REF! and a formula with no saved result as empty cells, which would drop an amount unseen.
function showBrokenFormulas(xml: string): string {
  return xml
    .replace(FORMULA_WITHOUT_RESULT, (cell, attributes: string) =>
      attributes.includes('t="str"')
        ? cell
        : `<c ${attributes.replace(/\bt="\w+"/, "")} t="str"><v>#UNCALCULATED!</v></c>`,
    )
    .replace(ERROR_TYPE, '$1"str"');
}

function toCell(value: unknown): Cell {
  if (value instanceof Date) {
    // A time is stored as a fraction of a day, and may fall just short of its second.
    const rounded = new Date(Math.round(value.getTime() / 1000) * 1000);
    return rounded.toJSON()?.replace(/(T00:00:00)?\.000Z$/, "") ?? "#NUM!";
  }
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  return (value ?? "") as Cell;
}
