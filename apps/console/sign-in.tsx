import type { SupabaseClient } from "@supabase/supabase-js";
import { useState } from "preact/hooks";
import type { Config } from "./config.ts";
import { Failure } from "./ui/load.tsx";

export function SignIn({ supabase, demo }: { supabase: SupabaseClient; demo: Config["demo"] }) {
  const [error, setError] = useState<unknown>();
  const signIn = async (login: { email: string; password: string }) =>
    setError((await supabase.auth.signInWithPassword(login)).error);

  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    const typed = new FormData(event.currentTarget);
    void signIn({ email: String(typed.get("email")), password: String(typed.get("password")) });
  }

  return (
    <main class="solo">
      <p class="brand">onceledger</p>
      <form class="card" onSubmit={submit}>
        <h1>Sign in</h1>
        <div class="field">
          <label for="email">Email</label>
          <input id="email" name="email" type="email" autocomplete="username" required />
        </div>
        <div class="field">
          <label for="password">Password</label>
          <input id="password" name="password" type="password" autocomplete="current-password" required />
        </div>
        {error ? <Failure error={error} /> : null}
        <div class="actions">
          {demo && (
            <button type="button" onClick={() => signIn(demo)}>
              Open the demo
            </button>
          )}
          <button type="submit" class="primary">
            Sign in
          </button>
        </div>
      </form>
    </main>
  );
}
