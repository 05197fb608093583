/** Why an entry cannot be used. `path` leads to the key at fault. */
export class EntryFault {
  constructor(
    readonly message: string,
    readonly path: readonly string[] = [],
    readonly severity: "error" | "warning" = "error",
  ) {}
}
