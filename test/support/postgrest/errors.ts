import { isSqlError } from "../postgres/engine.ts";

/** A refused call, as PostgREST reports it. */
export class RpcError extends Error {
  override name = "RpcError";
  /** `details`, parsed if it is JSON. */
  readonly detail: unknown;

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly details: string | null = null,
    readonly hint: string | null = null,
  ) {
    super(message);
    this.detail = parseIfJson(details);
  }

  toResponse(): Response {
    const { code, message, details, hint, status } = this;
    return Response.json({ code, message, details, hint }, { status });
  }
}

// By SQLSTATE, then by its class. Anything else is a 400.
const statuses: Record<string, number> = {
  "23503": 409,
  "23505": 409,
  "25006": 405,
  "42501": 403,
  "42883": 404,
  "42P01": 404,
  P0001: 400,
  "08": 503,
  "25": 500,
  "2D": 500,
  "40": 500,
  "53": 503,
  "54": 500,
  "55": 500,
  "57": 500,
  P0: 500,
  XX: 500,
};

/** Turns an error from the database into PostgREST's, and leaves any other alone. */
export function asRpcError(error: unknown, anonymous: boolean): unknown {
  if (!isSqlError(error)) return error;
  return new RpcError(statusOf(error.code, anonymous), error.code, error.message, error.detail, error.hint);
}

function statusOf(code: string, anonymous: boolean): number {
  if (/^PT\d{3}$/.test(code)) return Number(code.slice(2));
  if (code === "42501" && anonymous) return 401;
  return statuses[code] ?? statuses[code.slice(0, 2)] ?? 400;
}

function parseIfJson(text: string | null): unknown {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return text;
  }
}
