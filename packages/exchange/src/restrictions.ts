import { folderOfKey, readUserConfig, valueAt } from "@mcpyard/config";
import { type Host, isRecord, quietly } from "@mcpyard/core";
import { type Pinnable, type Restriction, readRestrictions } from "@mcpyard/policy";

/** The projects for which the user config has a policy. */
export function ruledProjects(host: Host): string[] {
  const projects = valueAt(quietly(() => readUserConfig(host))?.value, ["projects"]);
  return Object.entries(isRecord(projects) ? projects : {}).flatMap(([key, settings]) =>
    isRecord(settings) && settings.policy !== undefined ? (folderOfKey(key, host.home) ?? []) : [],
  );
}

/** For an entry that a client starts in every project: what lies over it in this one, or in any other. */
export function readRestrictionsAnywhere(host: Host): (server: Pinnable) => Restriction[] {
  const readings = [host.cwd, ...ruledProjects(host)].map((cwd) => readRestrictions({ ...host, cwd }));
  return (server) => [...new Set(readings.flatMap((restrictionsOf) => restrictionsOf(server)))];
}
