import { extname } from "node:path";
import type { Config } from "../console/config.ts";
import type { Files } from "./install/files.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
};

/** The console's files, pointed at one project. All of it is public. */
export function siteFor(files: Files, config: Config): Files {
  return new Map([...files, ["config.json", `${JSON.stringify(config, null, 2)}\n`]]);
}

/** `name` is relative to the console's folder. Nothing is read from disk, so no name can reach outside it. */
export function serveFile(site: Files, name: string): Response {
  const file = name || "index.html";
  const text = site.get(file);
  if (text === undefined) return new Response("There is no such page.", { status: 404 });
  const headers = {
    "content-type": `${TYPES[extname(file)]}; charset=utf-8`,
    "cache-control": "no-cache",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
  };
  return new Response(text, { headers });
}
