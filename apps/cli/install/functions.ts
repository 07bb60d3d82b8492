import { join } from "node:path";
import { Mistake } from "../exit.ts";
import type { App } from "./app.ts";
import { type Files, list, readText } from "./files.ts";

/** The same rule as the setting `function_prefix`. */
const PREFIX = /^([a-z][a-z0-9_-]{0,29})?$/;
const MARK = /^\/\/ onceledger's function "([\w-]+)"\./;

// index.ts is written first and removed last, since it marks the folder as ours.
const functionFiles = (name: string, bundle: string) => ({
  "index.ts": `// onceledger's function "${name}". \`onceledger install\` replaces these files.\nimport "./bundle.js";\n`,
  "bundle.js": bundle,
  "deno.json": "{}\n",
});

/** The functions that an earlier install left in a supabase/ folder. */
export function installedFunctions(folder: string): { slug: string; prefix: string }[] {
  return list(join(folder, "functions")).flatMap((slug) => {
    const isMarkable = /^[\w-]+$/.test(slug);
    const name = isMarkable && MARK.exec(readText(join(folder, "functions", slug, "index.ts")) ?? "")?.[1];
    return name && slug.endsWith(name) ? [{ slug, prefix: slug.slice(0, -name.length) }] : [];
  });
}

/** Returns the names under which they deploy. */
export function addFunctions(app: App, bundles: Files, prefix: string): string[] {
  if (!PREFIX.test(prefix)) {
    throw new Mistake('--prefix takes up to 30 of a-z, 0-9, "-" and "_", a letter first, such as "ledger-".');
  }
  const ours = installedFunctions(app.folder).map(({ slug }) => slug);
  const wanted = [...bundles].map(([file, bundle]) => ({ name: file.replace(/\.js$/, ""), bundle }));
  const slugs = wanted.map(({ name }) => prefix + name);
  const taken = slugs.filter((slug) => !ours.includes(slug) && isTaken(app, slug));
  if (taken.length > 0) {
    const example = prefix === "ledger-" ? "onceledger-" : "ledger-";
    throw new Mistake(`The app has its own ${taken.join(", ")}. Nothing was written. Pass --prefix ${example}`);
  }

  for (const { name, bundle } of wanted) {
    for (const [file, text] of Object.entries(functionFiles(name, bundle))) {
      app.changes.set(`functions/${prefix}${name}/${file}`, text);
    }
    // It would let the public key in and keep payment gateways out. Each function checks its own caller.
    app.config.set(["functions", prefix + name, "verify_jwt"], false);
  }
  for (const slug of ours) if (!slugs.includes(slug)) removeFunction(app, slug);
  return slugs;
}

export function removeFunction(app: App, slug: string): void {
  for (const file of Object.keys(functionFiles("", "")).reverse()) app.changes.set(`functions/${slug}/${file}`, null);
  app.config.remove(["functions", slug]);
  if (Object.keys(app.config.get(["functions"]) ?? {}).length === 0) app.config.remove(["functions"]);
}

function isTaken({ folder, config }: App, slug: string): boolean {
  return (
    list(join(folder, "functions", slug)).length > 0 || config.get(["functions", slug, "entrypoint"]) !== undefined
  );
}
