import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Received {
  path: string;
  headers: Record<string, string>;
  body: string;
}

export type Reply = (response: ServerResponse, request: Received) => void;

export const hang: Reply = () => {};
export const drop: Reply = (response) => response.destroy();

export function answer(status: number, body: object = {}, headers: Record<string, string> = {}): Reply {
  return (response) => response.writeHead(status, headers).end(JSON.stringify(body));
}

export const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

/** A server on loopback, until the test ends. It keeps each request, and uses up `replies` before its usual one. */
export async function startReceiver(usual: Reply = answer(200)) {
  const received: Received[] = [];
  const replies: Reply[] = [];
  const server = createServer(async (incoming, response) => {
    const headers = incoming.headers as Record<string, string>;
    const request = { path: incoming.url ?? "", headers, body: await text(incoming) };
    received.push(request);
    (replies.shift() ?? usual)(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const hangUp = () => server.closeAllConnections();
  onTestFinished(() => {
    server.close();
    hangUp();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received, replies, hangUp };
}
