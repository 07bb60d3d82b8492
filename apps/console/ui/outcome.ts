/** What to say of a write: that it was done, or that it had been done before. */
export const outcome = ({ status }: { status: string }, done: string) =>
  status === "replayed" ? "This had already been done, so nothing was changed." : done;
