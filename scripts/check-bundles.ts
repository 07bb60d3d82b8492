// Fails if an Edge Function does not bundle, or is too large to deploy.
import { bundleFunction, functionNames, MAX_BUNDLE_BYTES } from "./bundle.ts";

const megabytes = (bytes: number) => `${(bytes / 1_000_000).toFixed(2)} MB`;

for (const name of functionNames()) {
  const bytes = Buffer.byteLength(await bundleFunction(name));
  const isOver = bytes > MAX_BUNDLE_BYTES;
  console.log(`${name}: ${megabytes(bytes)}${isOver ? `, over the limit of ${megabytes(MAX_BUNDLE_BYTES)}` : ""}`);
  if (isOver) process.exitCode = 1;
}
