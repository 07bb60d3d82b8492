import { expect, test } from "vitest";
import { findMissingWhere } from "../../scripts/sql/missing-where.ts";
import { splitStatements } from "../../scripts/sql/tokens.ts";

test.each([
  "update t set a = 1;",
  "UPDATE ONLY s.t AS x SET a = 1; select 1 where true;",
  "update s.t x set a = (select b from u where c);",
  "delete from s.t; -- where",
  "with gone as (delete from t returning *) select * from gone where a;",
  "do $$ begin if a then update t set b = 'where'; end if; end $$;",
  "select cron.schedule('a', 'b', $job$ do $$ begin delete from t; end $$ $job$);",
])("a missing WHERE is found in: %s", (sql) => {
  expect(findMissingWhere({ path: "a.sql", sql: `\n${sql}` })).toEqual([expect.stringMatching(/^a\.sql:2: /)]);
});

test.each([
  "update s.t x set a = (select 1) from u where x.id = u.id;",
  "delete from t using u where t.id = u.id;",
  "insert into t values (1) on conflict (id) do update set a = 1;",
  "select 1 from t for no key update skip locked;",
  "create trigger x before update or delete on t execute function f();",
  "create table t (a int references u on update cascade on delete set null);",
  "comment on table t is 'Never delete from it.'; -- update t set a = 1",
])("no WHERE is missing in: %s", (sql) => {
  expect(findMissingWhere({ path: "a.sql", sql })).toEqual([]);
});

test("a statement does not end inside a string, a comment or a body", () => {
  const statements = [
    "select ';', e'\\';', \";\" /* ; */;",
    "do $a$ begin perform $$;$$; end $a$;",
    "create function f() returns int begin atomic select case when true then 1 end; end;",
    "select 1",
  ];

  expect(splitStatements(statements.join(" -- it's;\n")).map(({ sql }) => sql)).toEqual(statements);
});
