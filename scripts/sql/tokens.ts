export interface Token {
  /** In lower case. A string, a quoted name or a dollar-quoted body is one token, with its quotes. */
  text: string;
  offset: number;
  /** The inside of a dollar-quoted string, as written. */
  body?: { sql: string; offset: number };
}

const lexeme = new RegExp(
  [
    /(?<comment>--[^\n]*|\/\*.*?\*\/)/,
    /(?<tag>\$(?:[a-z_]\w*)?\$)(?<body>.*?)\k<tag>/,
    /e'(?:[^'\\]|\\.|'')*'/,
    /'(?:[^']|'')*'/,
    /"(?:[^"]|"")*"/,
    /\w[\w$]*/,
    /\S/,
  ]
    .map((part) => part.source)
    .join("|"),
  "gis",
);

/** Enough of Postgres's lexer to tell code from comments and strings. */
export function tokenize(sql: string, startOffset = 0): Token[] {
  const tokens: Token[] = [];
  for (const match of sql.matchAll(lexeme)) {
    const { comment, tag, body } = match.groups ?? {};
    if (comment) continue;
    const token: Token = { text: match[0].toLowerCase(), offset: startOffset + match.index };
    if (tag && body) token.body = { sql: body, offset: token.offset + tag.length };
    tokens.push(token);
  }
  return tokens;
}

export interface Statement {
  sql: string;
  offset: number;
}

export function splitStatements(sql: string): Statement[] {
  const statements: Statement[] = [];
  let start: number | undefined;
  let previous = "";
  // The semicolons in a `begin atomic ... end` body do not end the statement.
  let depth = 0;
  for (const { text, offset } of tokenize(sql)) {
    start ??= offset;
    if (text === "case" || (text === "atomic" && previous === "begin")) depth += 1;
    if (text === "end" && depth > 0) depth -= 1;
    if (text === ";" && depth === 0) {
      statements.push({ sql: sql.slice(start, offset + 1), offset: start });
      start = undefined;
    }
    previous = text;
  }
  if (start !== undefined) statements.push({ sql: sql.slice(start), offset: start });
  return statements;
}
