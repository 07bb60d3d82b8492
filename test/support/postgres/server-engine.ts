import pg from "pg";
import { connectionUrl, superuser } from "./cluster.ts";
import type { Engine, Login, Query } from "./engine.ts";

const POOL_SIZE = 25;

// By default node-postgres turns a date into a local midnight and a numeric array into floats.
const oids = { date: 1082, dateArray: 1182, numericArray: 1231, textArray: 1009 };
const types = new pg.TypeOverrides();
types.setTypeParser(oids.date, (text) => text);
types.setTypeParser(oids.dateArray, pg.types.getTypeParser(oids.textArray));
types.setTypeParser(oids.numericArray, pg.types.getTypeParser(oids.textArray));

// A lost connection rejects its queries. Without a listener it would also end the process.
const ignoreError = () => {};

/** The API logs in as `authenticator`, through `apiPort`, where a pooler may listen. */
export function serverEngine(port: number, database = "postgres", apiPort = port): Engine {
  const config = (login: Login) => ({
    connectionString: connectionUrl(
      login === "authenticator" ? apiPort : port,
      login === "superuser" ? superuser : login,
      database,
    ),
    types,
  });
  const poolFor = (login: Login) =>
    new pg.Pool({ ...config(login), max: POOL_SIZE })
      .on("error", ignoreError)
      .on("connect", (client) => client.on("error", ignoreError));
  const pools = {
    superuser: poolFor("superuser"),
    postgres: poolFor("postgres"),
    authenticator: poolFor("authenticator"),
  };

  return {
    url: () => config("postgres").connectionString,
    async borrow(login, work) {
      const client = await pools[login].connect();
      try {
        return await work(queryOn(client));
      } finally {
        client.release();
      }
    },
    async connect(login) {
      const client = new pg.Client(config(login)).on("error", ignoreError);
      await client.connect();
      return { query: queryOn(client), close: () => client.end() };
    },
    async close() {
      await Promise.all(Object.values(pools).map((pool) => pool.end()));
    },
  };
}

function queryOn(client: pg.ClientBase): Query {
  return async (sql, params) => [await client.query(sql, params)].flat().at(-1)?.rows ?? [];
}
