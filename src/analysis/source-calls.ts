// Relates the calls and the protocol requirements of the unoptimized build to their source text.
import type { CallSite } from "../model/site.ts";
import { listArguments, listParameters, type SourceArgument } from "../source/parameter-list.ts";
import type { DeclarationInFile, SwiftSource } from "../source/swift-source.ts";
import { isExported } from "./access.ts";
import { getUnqualifiedName } from "./indexed-build.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";

export interface SourceCall {
  site: CallSite;
  source: SwiftSource;
  arguments: SourceArgument[];
}

const getLabels = (syntax: DeclarationInFile): string =>
  listParameters(syntax)
    .map(({ label }) => `${label}:`)
    .join("");

export class SourceCalls {
  /** The module of each file that the build compiles. */
  readonly modulesBySource: ReadonlyMap<SwiftSource, string | null>;
  private readonly snapshot: AnalysisSnapshot;
  private readonly callsByFile: Map<string | undefined, CallSite[]>;

  constructor(snapshot: AnalysisSnapshot) {
    const { program, calls } = snapshot.written;
    this.snapshot = snapshot;
    this.callsByFile = Map.groupBy(calls, ({ location }) => location?.file);
    this.modulesBySource = new Map(
      program.units.flatMap(({ build, module }) =>
        build.sources
          .flatMap((file) => program.sources.get(file) ?? [])
          .map((source) => [source, module.name]),
      ),
    );
  }

  /** Returns the members of the type `owner` called `name`, in every compiled file. */
  listMembers(owner: string, name: string): DeclarationInFile[] {
    return [...this.modulesBySource.keys()].flatMap((source) => source.findMembers(owner, name));
  }

  /** Returns the calls of the functions with the owner, the name and the labels of `syntax`. */
  listCallsOf(syntax: DeclarationInFile): SourceCall[] {
    const { owner = "", name } = syntax.declaration;
    const labels = getLabels(syntax);
    return this.listCallsByName(owner, name).filter(({ site }) => site.callee.labels === labels);
  }

  listCallsByName(owner: string, base: string): SourceCall[] {
    return this.snapshot.written.listCallsByName({ owner, base }).flatMap((site) => this.readCall(site));
  }

  listCallsIn({ source, declaration: { start, end } }: DeclarationInFile): SourceCall[] {
    return (this.callsByFile.get(source.file) ?? []).flatMap((site) => {
      const offset = site.location ? source.lines.getOffset(site.location) : -1;
      return start <= offset && offset < end ? this.readCall(site) : [];
    });
  }

  /** Returns the declarations with the owner, the name and the labels of the callee. */
  listCallees({ site: { callee } }: SourceCall): DeclarationInFile[] {
    return this.listMembers(callee.owner, callee.base).filter(
      (syntax) => getLabels(syntax) === callee.labels,
    );
  }

  /** Returns the methods with the name and the labels of `syntax` in the supertypes and the subtypes of its type. */
  listRelatedMethods(syntax: DeclarationInFile): DeclarationInFile[] {
    const { name, owner } = syntax.declaration;
    if (!owner) return [];
    const inherits = (subtype: string, supertype: string): boolean =>
      this.snapshot.allCode.listSupertypes([getUnqualifiedName(subtype)]).has(getUnqualifiedName(supertype));
    return [...this.modulesBySource.keys()]
      .flatMap((source) =>
        (source.text.includes(name) ? source.declarations : []).flatMap((declaration) => {
          const other = declaration.name === name ? declaration.owner : undefined;
          return other && (other === owner || inherits(other, owner) || inherits(owner, other))
            ? { source, declaration }
            : [];
        }),
      )
      .filter((other) => getLabels(other) === getLabels(syntax));
  }

  /** Whether other modules can refer to a declaration. A requirement has the access level of its protocol. */
  isExported({ declaration: { modifiers, extension, owner = "" } }: DeclarationInFile): boolean {
    const type = extension ? undefined : this.snapshot.written.findUserType(owner)?.type.declaration;
    return isExported({
      modifiers: [
        ...[...modifiers, ...(extension?.modifiers ?? [])].flatMap(({ name, argument }) =>
          argument === "set" ? [] : name,
        ),
        ...(type?.keyword === "protocol" ? type.modifiers : []),
      ],
    });
  }

  /** Returns the user's types that conform to `protocol`, by unqualified name. */
  listConformers(protocol: string): Set<string> {
    return new Set(
      this.snapshot.written.program.tables.allTables.flatMap((table) =>
        table.protocol === protocol ? getUnqualifiedName(table.nominal) : [],
      ),
    );
  }

  private readCall(site: CallSite): SourceCall[] {
    const { location } = site;
    const source = location && this.snapshot.written.program.sources.get(location.file);
    return source
      ? [{ site, source, arguments: listArguments(source.tokens, source.lines.getOffset(location)) }]
      : [];
  }
}

const callsBySnapshot = new WeakMap<AnalysisSnapshot, SourceCalls>();

export function getSourceCalls(snapshot: AnalysisSnapshot): SourceCalls {
  return callsBySnapshot.getOrInsertComputed(snapshot, () => new SourceCalls(snapshot));
}
