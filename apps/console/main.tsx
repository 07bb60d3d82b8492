import "./no-eval.ts";
import { createClient } from "@supabase/supabase-js";
import { render } from "preact";
import { loadConfig } from "./config.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";
import { Failure } from "./ui/load.tsx";

try {
  const { url, publishable_key, demo } = await loadConfig();
  const supabase = createClient(url, publishable_key);
  supabase.auth.onAuthStateChange((_, session) => {
    const user = session?.user;
    render(
      user ? (
        <Shell key={user.id} supabase={supabase} url={url} email={user.email ?? ""} />
      ) : (
        <SignIn supabase={supabase} demo={demo} />
      ),
      document.body,
    );
  });
} catch (error) {
  render(<Failure error={error} />, document.body);
}
