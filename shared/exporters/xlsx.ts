import { strToU8, zipSync } from "fflate";
import { columnLetter } from "../tables/columns.ts";

type Cell = string | { number: string };

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPES = "application/vnd.openxmlformats";

/** Text takes the format's own escape, which also covers the characters that XML forbids. */
const escaped = (text: string) =>
  text.replace(
    /[&<>\p{Cc}\uFFFE\uFFFF]|_(?=x[\da-f]{4}_)/giu,
    (found) =>
      ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[found] ?? `_x${found.charCodeAt(0).toString(16).padStart(4, "0")}_`,
  );

function cellXml(cell: Cell, place: string): string {
  return typeof cell === "string"
    ? `<c r="${place}" t="inlineStr"><is><t xml:space="preserve">${escaped(cell)}</t></is></c>`
    : `<c r="${place}"><v>${cell.number}</v></c>`;
}

const pointTo = (type: string, target: string) =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="${RELATIONSHIPS}/${type}" Target="${target}"/></Relationships>`;

/** A workbook of one sheet. Its text is typed as text, so a spreadsheet neither runs it nor takes it for a number. */
export function xlsxOf(rows: Cell[][]): Uint8Array {
  const sheet = rows.map(
    (cells, row) =>
      `<row r="${row + 1}">${cells.map((cell, column) => cellXml(cell, columnLetter(column) + (row + 1))).join("")}</row>`,
  );
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="${TYPES}-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="${TYPES}-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${TYPES}-officedocument.spreadsheetml.worksheet+xml"/>
</Types>`,
    "_rels/.rels": pointTo("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": pointTo("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONSHIPS}">
<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    "xl/worksheets/sheet1.xml": `<worksheet xmlns="${MAIN}"><sheetFormatPr defaultColWidth="24" defaultRowHeight="15"/>
<sheetData>${sheet.join("")}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
}
