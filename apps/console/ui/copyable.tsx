import { useId, useRef, useState } from "preact/hooks";

export function Copyable({ label, text }: { label: string; text: string }) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState("");
  async function copy() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied.");
    } catch {
      setOutcome("The browser would not copy it. It is selected, for you to copy.");
    }
  }
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div class="copyable">
        <input id={id} ref={input} readOnly value={text} />
        <button type="button" onClick={copy}>
          Copy
        </button>
      </div>
      <small role="status">{outcome}</small>
    </div>
  );
}
