import { useEffect, useState } from "preact/hooks";

/** `#/BOOK/SCREEN/TAB?name=value`. Whatever is open is in the address, so a reload and the back button both work. */
export interface Route {
  book: string;
  screen: string;
  tab: string;
  params: URLSearchParams;
}

function currentRoute(): Route {
  const [path = "", query] = location.hash.slice(2).split("?");
  const [book = "", screen = "", tab = ""] = path.split("/");
  return { book, screen, tab, params: new URLSearchParams(query) };
}

export function useRoute(): Route {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return currentRoute();
}

type Params = Record<string, string | null | undefined>;

function address(path: string[], params: URLSearchParams, changes: Params): string {
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  return `#/${path.filter(Boolean).join("/")}${params.size > 0 ? `?${params}` : ""}`;
}

/** Another screen of this book: `linkTo("fees/invoices", { invoice: id })`. */
export function linkTo(screen: string, params: Params = {}): string {
  return address([currentRoute().book, screen], new URLSearchParams(), params);
}

/** This screen with some parameters set, or removed by null. */
export function linkWith(changes: Params): string {
  const { book, screen, tab, params } = currentRoute();
  return address([book, screen, tab], params, changes);
}

export function setParams(changes: Params): void {
  location.hash = linkWith(changes);
}
