import type { ComponentChildren } from "preact";
import { DayFilters, useDays } from "../../ui/days.tsx";
import { InstitutionFilter, useInstitutionFilter } from "../../ui/institutions.tsx";
import { SearchFilter, useSearch } from "../../ui/search.tsx";

/** What invoices, payments and receipts are all filtered by. */
export function ListFilters({ children }: { children?: ComponentChildren }) {
  return (
    <div class="filters">
      <SearchFilter label="Name, number or amount" placeholder="" />
      {children}
      <InstitutionFilter />
      <DayFilters />
    </div>
  );
}

export const useListFilters = () => ({ ...useSearch(), ...useInstitutionFilter(), ...useDays() });
