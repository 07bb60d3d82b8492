import { once } from "node:events";
import { connect } from "node:net";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../supabase/local/gateway.ts";

test("a request sent while the embedded database holds the process is still answered", async () => {
  const gateway = await listen(0);
  const answer = async () => new Response("answered");
  gateway.open({ api: answer, functions: answer, site: answer });
  const socket = connect(Number(new URL(gateway.url).port), "127.0.0.1");
  onTestFinished(() => {
    socket.destroy();
    return gateway.close();
  });
  const request = "GET /rest/v1/ HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n";
  socket.write(request);
  await once(socket, "data");
  await setImmediate();

  socket.write(request);
  // As PGlite does in a long call. Node's default would close the idle connection after six seconds.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6_500);

  expect(String(await once(socket, "data"))).toContain("200 OK");
});
