import { Option } from "commander";

export function scopeOption(description: string, scopes: readonly string[]): Option {
  return new Option("-s, --scope <scope>", description).choices(scopes);
}
