// What the built packages export, as TypeScript sees their declarations.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { API, ModuleKind, SymbolFlags } from "typescript/sync";
import { repoRoot } from "./sandbox.mjs";

const NAMED_BY_USERS = /\/packages\/[\w-]+\/dist\/|\/@modelcontextprotocol\//;

/**
 * For each package: its `entries`; all the `names` that they export; its own `exports`, as
 * `{ entry, name, file, doc }`; and the `{ name, file }` of each type that those have `borrowed` from another package.
 */
export function readPublicApi() {
  const packages = readdirSync(join(repoRoot, "packages")).map((name) => {
    const folder = join(repoRoot, "packages", name);
    const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const entries = Object.entries(exports).map(([path, { types }]) => ({
      entry: `@mcpyard/${name}${path.slice(1)}`,
      file: join(folder, types),
    }));
    return { name, folder, entries };
  });
  const api = new API({ cwd: repoRoot });
  try {
    const rootFiles = packages.flatMap(({ entries }) => entries.map(({ file }) => file));
    const compilerOptions = { module: ModuleKind.NodeNext, types: ["node"], strict: true };
    const [project] = api.createSnapshot({ createPrograms: [{ rootFiles, compilerOptions }] }).getProjects();
    return packages.map((one) => describePackage(one, project));
  } finally {
    api.close();
  }
}

function describePackage({ name, folder, entries }, { checker, program }) {
  const original = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const fileOf = (symbol) => symbol.declarations[0]?.path ?? "";
  const exported = entries.flatMap(({ entry, file }) =>
    checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
      .map((alias) => ({ entry, name: alias.name, symbol: original(alias) })),
  );
  const isOwn = (symbol) => fileOf(symbol).startsWith(`${folder}/`);
  const own = exported.filter(({ symbol }) => isOwn(symbol));

  const [used, seen] = [new Set(), new Set()];
  function read(symbol) {
    if (seen.has(symbol) || !fileOf(symbol).includes("/packages/")) return;
    seen.add(symbol);
    for (const declaration of symbol.declarations) visit(declaration.resolve(), true);
  }
  /** `isPart`: what is named here is only a part of the type being declared, as a base type is. */
  function visit(node, isPart) {
    const reference = node.typeName ?? node.qualifier ?? (isHeritage(node) ? node.expression : undefined);
    const found = reference && checker.getSymbolAtLocation(reference);
    const symbol = found && original(found);
    if (symbol && !(symbol.flags & SymbolFlags.TypeParameter) && NAMED_BY_USERS.test(fileOf(symbol))) {
      if (isPart) read(symbol);
      else used.add(symbol);
    }
    node.forEachChild((child) => void visit(child, isPart && !HOLDS_VALUES.has(node.kind)));
  }
  for (const { symbol } of own) read(symbol);

  const relative = (symbol) => fileOf(symbol).replace(repoRoot, "");
  return {
    name,
    exports: own.map(({ entry, name, symbol }) => ({
      entry,
      name,
      file: relative(symbol),
      doc: checker.getDocumentationCommentOfSymbol(symbol),
    })),
    names: exported.map((one) => one.name),
    entries: entries.map(({ entry }) => entry),
    borrowed: [...used]
      .filter((symbol) => !isOwn(symbol))
      .map((symbol) => ({ name: symbol.name, file: relative(symbol) })),
  };
}

const isHeritage = ({ kind }) => kind === SyntaxKind.ExpressionWithTypeArguments;

const HOLDS_VALUES = new Set(
  ["FunctionDeclaration", "FunctionType", "VariableDeclaration", "Parameter", "GetAccessor"]
    .concat("PropertySignature", "PropertyDeclaration", "MethodSignature", "MethodDeclaration")
    .map((kind) => SyntaxKind[kind]),
);
