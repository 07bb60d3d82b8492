export function saveFile(name: string, parts: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Without the byte order mark, Excel misreads names that are not ASCII. */
export const saveCsv = (name: string, parts: string[]) => saveFile(name, ["\uFEFF", ...parts]);
