import { execFileSync } from "node:child_process";
import { expect } from "vitest";

/** The text of the PDF at a link, by poppler's pdftotext. Runs of spaces become one, and "\f" ends each page. */
export async function pdfText(url: string): Promise<string> {
  const reply = await fetch(url);
  expect([reply.status, reply.headers.get("content-type")]).toEqual([200, "application/pdf"]);
  const input = Buffer.from(await reply.arrayBuffer());
  return execFileSync("pdftotext", ["-layout", "-", "-"], { input, encoding: "utf8" }).replace(/ +/g, " ");
}
