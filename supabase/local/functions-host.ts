// Runs under Deno. Loads the Edge Functions named in the arguments and serves them all on one port, by name.

type Handler = (request: Request) => Response | Promise<Response>;

// Declared here so that this folder type-checks as one Node program.
declare const Deno: {
  args: string[];
  stdin: { readable: ReadableStream<Uint8Array> };
  exit(): never;
  serve(options: { hostname: string; port: number; onListen(address: { port: number }): void }, handler: Handler): void;
};

// The stack holds the other end of stdin, so this ends with it, even when it is killed.
Deno.stdin.readable.pipeTo(new WritableStream()).finally(() => Deno.exit());

const { serve } = Deno;
const handlers = new Map<string | undefined, Handler>();

for (const entrypoint of Deno.args) {
  const name = entrypoint.split("/").at(-2);
  Object.assign(Deno, { serve: (handler: Handler) => handlers.set(name, handler) });
  await import(entrypoint);
  if (typeof handlers.get(name) !== "function") throw new Error(`${name}/index.ts must call Deno.serve(handler).`);
}

serve(
  { hostname: "127.0.0.1", port: 0, onListen: ({ port }) => console.log(`functions-host port ${port}`) },
  async (request) => {
    // Read in full first: a function that refuses a large body unread would break the connection under its own answer.
    const { url, method, headers } = request;
    const body = request.body && (await request.arrayBuffer());
    const handler = handlers.get(new URL(url).pathname.split("/")[1]);
    if (!handler) return Response.json({ code: "NOT_FOUND", message: "No function has that name." }, { status: 404 });
    return handler(new Request(url, { method, headers, body }));
  },
);

export {};
