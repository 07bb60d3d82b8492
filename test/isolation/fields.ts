/** Every value inside a JSON value, at any depth, with a way to get the whole with only that one changed. */
export interface Field {
  path: string;
  value: unknown;
  changedTo(other: unknown): unknown;
}

export function fieldsOf(whole: unknown): Field[] {
  if (typeof whole !== "object" || whole === null) return [];
  return Object.entries(whole).flatMap(([name, value]) => {
    const changedTo = (other: unknown) => Object.assign(Array.isArray(whole) ? [] : {}, whole, { [name]: other });
    const inner = fieldsOf(value).map((field) => ({
      path: `${name}.${field.path}`,
      value: field.value,
      changedTo: (other: unknown) => changedTo(field.changedTo(other)),
    }));
    return [{ path: name, value, changedTo }, ...inner];
  });
}
