import "../no-eval.ts";
import { render } from "preact";
import { loadConfig } from "../config.ts";
import { attemptStore } from "./attempt.ts";
import { openCheckout } from "./checkout.ts";
import { PayerPage, Unavailable } from "./page.tsx";

// Another link, or the back button from a gateway: either way, what is on the page is out of date.
addEventListener("hashchange", () => location.reload());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

try {
  const { url, function_prefix = "" } = await loadConfig();
  const token = location.hash.slice(1);
  const checkout = openCheckout(`${url}/functions/v1/${function_prefix}checkout`, token);
  render(<PayerPage url={url} checkout={checkout} attempts={attemptStore(token)} />, document.body);
} catch (error) {
  render(<Unavailable error={error} />, document.body);
}
