import { useRoute } from "../route.ts";
import { Filter } from "./fields.tsx";

export function DayFilters() {
  return (
    <>
      <Filter name="from" label="From" type="date" />
      <Filter name="to" label="To" type="date" />
    </>
  );
}

/** The days that the address asks for, as a list's filter. */
export function useDays() {
  const { params } = useRoute();
  return { from: params.get("from") ?? undefined, to: params.get("to") ?? undefined };
}
