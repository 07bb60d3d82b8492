import { z } from "zod";
import { asCaller } from "../_lib/database.ts";
import { createFunction, MEGABYTE, readJson } from "../_lib/http.ts";

const app = createFunction(8 * MEGABYTE);
const result = z.looseObject({});

app.post("/schedule", async (c) => {
  const rpc = asCaller(c.req.raw);
  const { book_id, ...schedule } = await readJson(c, z.looseObject({ book_id: z.string().nullish() }));
  return Response.json(await rpc("preview_schedule", { book_id, schedule }, result));
});

app.post("/entry", async (c) => {
  const rpc = asCaller(c.req.raw);
  const body = await readJson(c, z.strictObject({ book_id: z.string(), entry: z.looseObject({}) }));
  return Response.json(await rpc("post_entry", { ...body, dry_run: true }, result));
});

app.post("/pay-run", async (c) => {
  const rpc = asCaller(c.req.raw);
  const body = await readJson(c, z.strictObject({ book_id: z.string(), run: z.looseObject({}) }));
  return Response.json(await rpc("post_pay_run", { ...body, dry_run: true }, result));
});

Deno.serve(app.fetch);
