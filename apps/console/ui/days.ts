/** For the windows that screens ask about. In UTC, so that the browser's zone plays no part. */
export function addDays(day: string, days: number): string {
  const date = new Date(day);
  date.setUTCDate(date.getUTCDate() + days);
  return date.toISOString().slice(0, 10);
}

/** So many months as `YYYY-MM`, the last being the day's own. */
export function monthsThrough(day: string, count: number): string[] {
  const date = new Date(day);
  return Array.from({ length: count }, (_, place) =>
    new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - count + 1 + place)).toISOString().slice(0, 7),
  );
}
