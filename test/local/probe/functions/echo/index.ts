import { Hono } from "hono";

declare const Deno: {
  version: { deno: string };
  env: { toObject(): Record<string, string> };
  exit(): never;
  serve(handler: (request: Request) => Response | Promise<Response>): void;
};

const app = new Hono()
  .basePath("/echo")
  .post("/bytes", async ({ req }) => new Response(await req.arrayBuffer()))
  .post("/unread", (context) => context.text("Too large.", 413))
  .get("/runtime", (context) => context.json({ version: Deno.version.deno, env: Deno.env.toObject() }))
  .get("/crash", () => Deno.exit());

Deno.serve(app.fetch);
