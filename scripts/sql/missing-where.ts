// Hosted projects load safeupdate, which refuses an UPDATE or DELETE without WHERE, inside functions too.
import { locate, type SqlFile } from "./sources.ts";
import { type Token, tokenize } from "./tokens.ts";

// `update` is also a word in triggers, grants, foreign keys, row locks, ON CONFLICT and MERGE. These are not.
const writeStatement = /^(update (only )?(?!set )\S+ (\. \S+ )?((as )?\S+ )?set |delete from )/;
const LONGEST_HEAD_TOKENS = 8;

export function findMissingWhere(file: SqlFile): string[] {
  return unboundedWrites(tokenize(file.sql)).map(
    ({ text, offset }) =>
      `${locate(file, offset)}: ${text.toUpperCase()} has no WHERE, which a hosted project refuses.`,
  );
}

function unboundedWrites(tokens: Token[]): Token[] {
  return tokens.flatMap((token, index) => {
    if (token.body) return unboundedWrites(tokenize(token.body.sql, token.body.offset));
    return startsWrite(tokens, index) && !hasWhere(tokens.slice(index)) ? [token] : [];
  });
}

function startsWrite(tokens: Token[], index: number): boolean {
  const head = tokens.slice(index, index + LONGEST_HEAD_TOKENS).map(({ text }) => `${text} `);
  return tokens[index - 1]?.text !== "on" && writeStatement.test(head.join(""));
}

/** A subquery's WHERE does not count, nor does that of a statement around this one. */
function hasWhere(tokens: Token[]): boolean {
  let depth = 0;
  for (const { text } of tokens) {
    if (text === "(") depth += 1;
    if (text === ")") depth -= 1;
    if (text === ";" || depth < 0) return false;
    if (text === "where" && depth === 0) return true;
  }
  return false;
}
