import * as z from "zod";

const config = z.object({
  /** The project's URL. Empty when the project serves these files itself. */
  url: z.string().transform((url) => url.replace(/\/+$/, "") || location.origin),
  publishable_key: z
    .string()
    .refine((key) => !key.startsWith("sb_secret_"), "This is the secret key. Never publish it."),
  /** What the installed functions' names begin with. */
  function_prefix: z.string().optional(),
  /** Offered on the sign-in page. Only the local stack sets it. */
  demo: z.object({ email: z.string(), password: z.string() }).optional(),
});
export type Config = z.infer<typeof config>;

/** Which project to talk to is in a file beside the pages, so that they can be hosted anywhere. */
export async function loadConfig(): Promise<Config> {
  const response = await fetch("config.json");
  if (!response.ok) throw new Error("config.json is missing. It names the project's URL and publishable key.");
  return config.parse(await response.json());
}
