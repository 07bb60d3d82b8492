// Each module's gates. A gate checks the caller, takes the book's lock, parses the arguments, and only then calls the
// function that does the work.
import { type ApiFunction, functions, namedSchemas } from "../../supabase/contract/index.ts";
import { type GeneratedFile, NOTICE, quote } from "../generated.ts";
import { readSchemaFiles } from "../sql/sources.ts";
import { argumentsOf, type Field, mergedFields, type Shape, shapeOf } from "./shapes.ts";

const FILE = "99_api.generated.sql";

const json = (value: unknown) => quote(JSON.stringify(value));

/** A shape as `ledger_private.parse` reads it. */
function parserShape(shape: Shape, path: string): unknown {
  if (shape.kind) return shape.kind;
  // The function takes such a field out before it parses the rest. The shape only lists it among the known ones.
  if (shape.parser === "none" && path.includes(".")) return "unparsed";
  if (shape.is === "nullable") return parserShape(shape.of, path);
  if (shape.is === "choice") return shape.values.join("|");
  if (shape.is === "scalar" && shape.type === "boolean") return "boolean";
  if (shape.is === "array" && shape.size) return [parserShape(shape.of, path), ...shape.size];
  if (shape.is !== "object" && shape.is !== "union") throw new Error(`${path} is input, so it needs a kind or a size.`);
  return Object.fromEntries(
    mergedFields(shape).map(({ name, optional, shape }) => [
      optional ? `${name}?` : name,
      parserShape(shape, `${path}.${name}`),
    ]),
  );
}

const shapeFunction = (name: string) => `ledger_private.${name.replace(/\B(?=[A-Z])/g, "_").toLowerCase()}_shape()`;

const shapeInSql = (shape: Shape, path: string) =>
  shape.name ? shapeFunction(shape.name) : json(parserShape(shape, path));

function sqlType(shape: Shape): string {
  if (shape.is === "nullable") return sqlType(shape.of);
  if (shape.is !== "scalar") return shape.is === "choice" ? "text" : "jsonb";
  return shape.type === "number" ? "integer" : shape.type === "boolean" ? "boolean" : "text";
}

function declared({ name, shape, optional, fallback = null }: Field): string {
  const value = fallback !== null && typeof fallback === "object" ? json(fallback) : fallback;
  return `${name} ${sqlType(shape)}${optional ? ` default ${value}` : ""}`;
}

function parsedScalar({ name, shape, optional, fallback }: Field): string {
  if (!shape.kind && shape.is !== "choice") return name;
  const label = optional && fallback === undefined ? `${name}?` : name;
  const type = shape.kind === "date" || shape.kind === "uuid" ? shape.kind : sqlType(shape);
  const call = `ledger_private.parse_argument('${label}', ${name}, '${parserShape(shape, name)}')`;
  return type === "text" ? call : `${call}::${type}`;
}

function parsed(field: Field): string {
  const { name, shape } = field;
  if (shape.parser === "none") return name;
  if (sqlType(shape) !== "jsonb") return parsedScalar(field);
  if (shape.is === "array" && shape.parser === "batch") {
    const item = shapeInSql(shape.of, name);
    const plain = `ledger_private.plain_form(${item}, is_short => true), ledger_private.plain_text(${item})`;
    return `ledger_private.parse_batch(${name}, '${name}', ${item},\n      ${plain})`;
  }
  const whole = shapeInSql(shape, name);
  if (shape.parser === "filter") return `ledger_private.parse_filter(${name}, ${whole})`;
  if (shape.is === "nullable" && field.fallback) {
    return `ledger_private.parse(coalesce(${name}, ${json(field.fallback)}), ${whole})`;
  }
  if (shape.is === "array") return `ledger_private.parse(${name}, ${whole}, '${name}')`;
  const clearable = mergedFields(shape).filter((part) => part.shape.is === "nullable");
  if (shape.parser === "changes" && clearable.length > 0) {
    return `ledger_private.parse_changes(${name}, ${whole}, ${clearable.map((part) => quote(part.name)).join(", ")})`;
  }
  if (field.fallback) return `ledger_private.parse(coalesce(${name}, ${json(field.fallback)}), ${whole})`;
  return `case when octet_length(${name}::text) <= 8192
      and ${name} @@ ledger_private.plain_form(${whole}, is_short => true) then ${name}
      else ledger_private.parse(${name}, ${whole}) end`;
}

/** Refuses the days among the arguments that were left in the book's own calendar. */
function calendarCheck(fields: Field[]): string {
  const isDay = ({ shape }: Field) => (shape.is === "nullable" ? shape.of : shape).kind === "date";
  const checks = fields.flatMap((field) => {
    const days = (isDay(field) ? [field] : mergedFields(field.shape).filter(isDay)).map(({ name }) => quote(name));
    const given = isDay(field) ? `jsonb_build_object(${days}, ${field.name})` : field.name;
    const check = `perform ledger_private.require_all_converted(book.calendar, ${given}, ${days.join(", ")});`;
    return days.length > 0 ? [`\n    ${check}`] : [];
  });
  return checks.length > 0 ? `\n  if book.calendar is not null then${checks.join("")}\n  end if;` : "";
}

const LOCKS = { shared: "write", exclusive: "exclusive_write", members: "member_change", erasure: "erasure" };

/** A variable that a gate hands to its function, with its value in each of the two schemas. */
interface Given {
  name: string;
  type: string;
  inLedger: string;
  forOperator: string;
}

const user = (name: string, inLedger: string): Given => ({ name, type: "uuid", inLedger, forOperator: "null" });

function givenBook({ duty, inBook, writes, lock, outsider, withOptionalBook }: ApiFunction): Given[] {
  const book = (inLedger: string, forOperator: string) => [
    { name: "book", type: "ledger_private.books", inLedger, forOperator },
  ];
  const found = "ledger_private.find_book(book_id)";
  const ifNamed = (value: string) => `case when book_id is not null then ${value} end`;
  if (withOptionalBook) return book(ifNamed("ledger_private.authorize(book_id, 'read')"), ifNamed(found));
  if (!inBook) return [];
  if (outsider) return book(found, found);
  if (!writes || lock === "none") return book(`ledger_private.authorize(book_id, '${duty}')`, found);
  return book(
    `ledger_private.authorize_${LOCKS[lock ?? "shared"]}(book_id, '${duty}')`,
    `ledger_private.operator_${LOCKS[lock ?? "shared"]}(book_id)`,
  );
}

function givenUsers({ duty, inBook, outsider, withCaller }: ApiFunction): Given[] {
  return [
    ...(inBook && outsider ? [user("outsider", `ledger_private.outsider(book_id, '${duty}')`)] : []),
    ...(withCaller || (!inBook && outsider) ? [user("caller", "ledger_private.authenticate()")] : []),
  ];
}

function opening(given: Given[], value: "inLedger" | "forOperator"): string {
  const variables = given.map((variable) => `  ${variable.name} ${variable.type} := ${variable[value]};\n`);
  return `${given.length > 0 ? "declare\n" : ""}${variables.join("")}begin`;
}

const REFUSE_FROZEN = "\n  if book.frozen_at is not null then perform ledger_private.refuse_frozen(book); end if;";

/** `publish` gives ledger_operator what follows "-- Admitted.", after an opening of its own. */
function gate(api: ApiFunction): string {
  const fields = argumentsOf(api);
  const [book, users] = [givenBook(api), givenUsers(api)];
  const signature = [...(api.inBook ? ["book_id text"] : []), ...fields.map(declared)].join(", ");
  const admitsStrangers = api.inBook && api.outsider;
  const traits = [!api.writes && "stable", (api.writes || api.asOwner || admitsStrangers) && "security definer"];
  const check = api.duty === "operator" ? "require_operator" : "authenticate";
  const isJudged = api.inBook || api.outsider || (api.withCaller && api.duty === "signed_in");
  const checkCaller = isJudged ? "" : `\n  perform ledger_private.${check}();`;
  // So that a stranger's bad input gets one answer whether or not the book exists.
  const checked = fields.filter((field) => parsed(field) !== field.name);
  const parseFirst = admitsStrangers ? checked.map((field) => `\n  perform ${parsed(field)};`).join("") : "";
  const refusesFrozen = api.inBook && api.writes && !api.whileFrozen;
  const variables = admitsStrangers ? users : [...book, ...users];
  const values = [
    ...book.map(({ name, inLedger }) => (admitsStrangers ? inLedger : name)),
    ...users.map(({ name }) => name),
    ...fields.filter(({ name }) => !(api.withOptionalBook && name === "book_id")).map(parsed),
  ];
  const work = `ledger_private.${api.name}(${values.join(",\n    ")})`;
  return `create function ledger_private.${api.name}_gate(${signature}) returns jsonb
language plpgsql ${[...traits.filter(Boolean), "set search_path = ''"].join(" ")} as $$
${opening(variables, "inLedger")}${checkCaller}${parseFirst}
  -- Admitted.${refusesFrozen ? REFUSE_FROZEN : ""}${api.inBook && !admitsStrangers ? calendarCheck(fields) : ""}
  return ${api.setsState ? `ledger_private.once_per_call(book, ${work})` : work};
end;
$$;
call ledger_private.publish('${api.name}', ${quote(api.summary)},
  ${quote(opening(variables, "forOperator").replace(/\n */g, " "))});
`;
}

export function sqlFiles(): GeneratedFile[] {
  const gates = functions.map((api) => ({ module: api.module, sql: gate(api) }));
  const callers = [...readSchemaFiles().filter(({ path }) => !path.endsWith(FILE)), ...gates];
  const shapes = namedSchemas
    .filter(({ name }) => callers.some(({ sql }) => sql.includes(shapeFunction(name))))
    .map(({ name, module, schema }) => ({
      module,
      sql: `create function ${shapeFunction(name)} returns jsonb
language sql immutable set search_path = ''
return ${json(parserShape(shapeOf(schema), name))}::jsonb;
`,
    }));
  const parts = [...shapes, ...gates];
  return [...new Set(parts.map(({ module }) => module))].map((module) => ({
    path: `supabase/schemas/${module}/${FILE}`,
    text: [`-- ${NOTICE}\n`, ...parts.filter((part) => part.module === module).map(({ sql }) => sql)].join("\n"),
  }));
}
