import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import { hasCode, messageOf, StartError } from "./start-error.ts";

export type Handler = (request: Request) => Promise<Response>;

type Services = Record<"api" | "functions" | "site", Handler>;

export interface Gateway {
  url: string;
  /** Until this is called, every request gets a 503. */
  open(services: Services): void;
  close(): Promise<void>;
}

const MAX_BODY_BYTES = 32 * 1024 * 1024;
const DRAIN_MS = 2_000;

/** The one URL, with Supabase's paths. It listens first because the functions must be told the port. */
export async function listen(port: number): Promise<Gateway> {
  let app = new Hono().all("*", (context) => context.json({ message: "The ledger is starting." }, 503));
  const server = createServer(
    // A long call holds this process in PGlite. A connection would then seem idle, and close over a waiting request.
    { keepAliveTimeout: 0 },
    getRequestListener((request) => app.fetch(standard(request)), { overrideGlobalObjects: false }),
  );
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    if (!hasCode(error, "EADDRINUSE")) throw error;
    throw new StartError(`Port ${port} is in use. Set PORT to another, or to 0 for any free one.`);
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    open(services) {
      app = routes(services);
    },
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), "close");
      clearTimeout(deadline);
    },
  };
}

/** The server hands over a lookalike that `new Request` rejects, and the body limit calls that on a preflight. */
function standard({ url, method, headers, body }: Request): Request {
  return new Request(url, { method, headers, body, duplex: "half" } as RequestInit);
}

function routes({ api, functions, site }: Services): Hono {
  const browsers = cors({ exposeHeaders: ["Content-Range", "X-Supabase-Api-Version"] });
  const limit = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: (context) => context.json({ message: `The body is over ${MAX_BODY_BYTES} bytes.` }, 413),
  });
  return new Hono()
    .all("/rest/v1/*", browsers, limit, async ({ req }) => api(await received(req.raw)))
    .all("/auth/v1/*", browsers, limit, async ({ req }) => api(await received(req.raw)))
    .all("/functions/v1/*", limit, async ({ req }) => functions(await received(req.raw)))
    .get("/console", (context) => context.redirect("/console/"))
    .get("/console/*", ({ req }) => site(req.raw))
    .notFound((context) => context.json({ message: "Try /console/, /rest/v1, /auth/v1 or /functions/v1." }, 404))
    .onError((error, context) => {
      console.error(`${context.req.method} ${context.req.path} failed: ${messageOf(error)}`);
      return context.json({ message: "The service did not answer." }, 502);
    });
}

/** Waits for the whole body, so that a slow upload cannot hold the embedded database's only connection. */
async function received(request: Request): Promise<Request> {
  const { url, method, headers } = request;
  return new Request(url, { method, headers, body: request.body && (await request.arrayBuffer()) });
}
