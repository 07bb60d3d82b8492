import { useSession } from "../../session.ts";
import { Day } from "../../ui/text.tsx";

/** Says where the correction of something dated `date` goes, if that day is closed. */
export function Landing({ date }: { date: string }) {
  const { closed_through } = useSession().details;
  if (!closed_through || date > closed_through) return null;
  return (
    <>
      {" "}
      The book is closed through <Day of={closed_through} />, so this is entered on the day after.
    </>
  );
}
