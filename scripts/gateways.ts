// What follows from the registry of gateways: a table of each part that their folders hold, and their profiles in SQL.
import type { Profile } from "../shared/gateways/profile.ts";
import { GATEWAYS } from "../shared/gateways/registry.ts";
import { type GeneratedFile, quote } from "./generated.ts";

const NOTICE = "Written by `npm run migration` from shared/gateways/registry.ts. Do not edit.";

/** Each part has a table of its own, so that a bundle holds only the parts that it uses. */
const PARTS = [
  { table: "profiles", file: "profile", exported: "profile" },
  { table: "adapters", file: "adapter", exported: "adapter" },
  { table: "replyReaders", file: "settlement", exported: "readSaved" },
  { table: "exportFormats", file: "export", exported: "exportFormat" },
];

function tableOf({ table, file, exported }: (typeof PARTS)[number]) {
  const imports = GATEWAYS.toSorted().map(
    (code) => `import { ${exported} as ${code} } from "../${code}/${file}.ts";\n`,
  );
  const entries = GATEWAYS.map((code) => `  ${code},\n`);
  return {
    path: `shared/gateways/generated/${file}s.ts`,
    text: `// ${NOTICE}\n${imports.join("")}\nexport const ${table} = {\n${entries.join("")}};\n`,
  };
}

async function sqlRow(code: string): Promise<string> {
  const { profile }: { profile: Profile } = await import(`../shared/gateways/${code}/profile.ts`);
  const json = (value: object) => `\n      ${quote(JSON.stringify(value))}::jsonb`;
  return `    (${quote(code)}, ${quote(profile.name)},${json(profile.key_prefixes)},${json(profile.api_secrets)})`;
}

const sql = `-- ${NOTICE}
create function ledger_private.gateways()
returns table (code text, name text, key_prefixes jsonb, api_secrets jsonb)
language plpgsql immutable set search_path = '' as $$
begin
  return query values
${(await Promise.all(GATEWAYS.map(sqlRow))).join(",\n")};
end;
$$;
`;

export const gatewayFiles: GeneratedFile[] = [
  ...PARTS.map(tableOf),
  { path: "supabase/schemas/70_gateways/03_registry.generated.sql", text: sql },
];
