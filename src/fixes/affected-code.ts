// Decides from its tokens whether code that was not compiled could be broken or changed by one effect of a fix.
import type { SourceDeclaration } from "../source/declarations.ts";
import type { SwiftSource } from "../source/swift-source.ts";
import type { SourceRange } from "../source/token-list.ts";
import type { AllCode } from "../analysis/all-code.ts";
import { getQualifiedName, type Effect } from "../rules/support/fix.ts";
import { getUnqualifiedName } from "../analysis/indexed-build.ts";

/** An `#if` branch that gave no SIL, or a whole file that was not compiled. */
export interface Region extends SourceRange {
  source: SwiftSource;
  /** The modules that compile other parts of the region's file. */
  modules: ReadonlySet<string | null>;
  /** Every identifier, keyword and operator in the region. */
  names: Set<string>;
  declarations: SourceDeclaration[];
}

/** Code can use a member with one of these names without spelling its name. */
const IMPLICIT_MEMBERS = new Set(["init", "subscript", "callAsFunction"]);

/** The effects that change the static type of a value, and so can change which overload a use of it selects. */
const NARROWING_KINDS = new Set<Effect["kind"]>(["opaque-parameter", "concrete-type", "concrete-variable"]);

export const hasModifier = ({ modifiers }: SourceDeclaration, ...names: string[]): boolean =>
  modifiers.some(({ name }) => names.includes(name));

/** The freestanding expressions and statements that the language itself defines. */
const BUILT_IN_MACRO =
  /^#(?:(?:un)?available|selector|keyPath|file\w*|line|column|function|dsohandle|error|warning|sourceLocation|isolation|expect|require|\w+Literal)$/;
const BUILT_IN_ATTRIBUTE = /^@(?:[a-z_]\w*|MainActor|Sendable|Test|Suite|IB\w+|NS\w+)$/;

function usesMacro({ names }: Region): boolean {
  return [...names].some((name) =>
    name.startsWith("#")
      ? !BUILT_IN_MACRO.test(name)
      : name.startsWith("@") && !BUILT_IN_ATTRIBUTE.test(name),
  );
}

export class AffectedCodeFinder {
  private readonly effect: Effect;
  private readonly allCode: AllCode;
  private readonly subject: string;
  private readonly isType: boolean;
  /** The type that the effect changes, or that contains the member it changes, with its aliases. */
  private readonly typeNames: ReadonlySet<string>;
  /** The transitive supertypes of `typeNames`, in any `#if` branch. */
  private readonly supertypeNames: ReadonlySet<string>;
  /** The names that the changed declaration uses. */
  private readonly usedNames: Set<string>;

  /** `calleeNames` holds the members that the declaration's SIL calls and their types, which its text may not spell. */
  constructor(effect: Effect, allCode: AllCode, calleeNames: string[]) {
    const { source, declaration, owner, kind } = effect;
    this.effect = effect;
    this.allCode = allCode;
    this.subject = getQualifiedName(effect);
    this.isType = !["func", "var", "let", "init", "subscript"].includes(declaration.keyword);
    this.typeNames = allCode.getSpellings(this.isType ? declaration.name : getUnqualifiedName(owner));
    this.supertypeNames = allCode.listSupertypes(this.typeNames);
    const exposesBody = kind === "inlinable" || NARROWING_KINDS.has(kind);
    this.usedNames = new Set(
      this.isType
        ? [declaration.name]
        : [...source.listNames(declaration), ...(exposesBody ? calleeNames : [])],
    );
  }

  /** Describes how the effect could affect `region`, or returns undefined if it cannot. */
  describeRelation(region: Region): string | undefined {
    const { kind } = this.effect;
    if (kind === "final") return this.findHiddenSubclass(region);
    if (this.isPartOfDeclaration(region)) return `is a part of ${this.subject}`;
    if (kind === "specialized" || kind === "file-private" || kind === "hoisted-cast") return undefined;
    if (kind === "stored-error") return this.findAlternativeError(region);
    if (kind === "concrete-variable") return this.findAlternativeDeclaration(region);
    if (kind === "concrete-type" && this.mayUseStorage(region))
      return `may depend on the type of ${this.subject}`;
    // The initializers assign the stored properties of this platform.
    if (kind === "initializers") return this.overlaps(region) ? `is a part of ${this.subject}` : undefined;
    const changesLookup = NARROWING_KINDS.has(kind) || kind === "internal" || kind === "signature";
    if (changesLookup && this.mayRefer(region)) return `may refer to ${this.subject}`;
    // A witness must be as visible as its type and its protocol, and only a visible member can be one.
    if ((kind === "internal" || this.isType) && this.hasRelatedConformance(region))
      return `adds a conformance or a subclass that involves ${this.isType ? this.subject : this.effect.owner}`;
    if (kind === "internal") return undefined;
    return (
      this.findAlternativeDeclaration(region) ?? (changesLookup ? undefined : this.findHiddenImport(region))
    );
  }

  private overlaps({ source, start, end }: Region): boolean {
    const { declaration } = this.effect;
    return source.file === this.effect.source.file && start < declaration.end && end > declaration.start;
  }

  private mentionsType({ names }: Region): boolean {
    return !this.typeNames.isDisjointFrom(names);
  }

  /** Whether `region` may initialize or reflect the type whose member gets a concrete type. */
  private mayUseStorage(region: Region): boolean {
    return (
      this.mentionsType(region) || ["init", "Mirror", "MemoryLayout"].some((name) => region.names.has(name))
    );
  }

  /** Finds another declaration of the error type that gets a `static let`, which would lack that member. */
  private findAlternativeError({ declarations }: Region): string | undefined {
    const names = this.effect.addedVariable?.owner.split(".") ?? [];
    const alternative = declarations.find(
      ({ keyword, name }) => keyword !== "extension" && names.includes(name),
    );
    return alternative && `declares its own ${alternative.name}`;
  }

  private mayRefer(region: Region): boolean {
    const { name } = this.effect.declaration;
    if (name === "init") return this.mentionsType(region) || region.names.has(name);
    return IMPLICIT_MEMBERS.has(name) || region.names.has(name) || (this.isType && this.mentionsType(region));
  }

  /** Finds a possible subclass or override that does not name its superclass. `AllCode` finds the others. */
  private findHiddenSubclass(region: Region): string | undefined {
    const hasUnknownSuperclass = region.declarations.some(
      ({ keyword, inherited: [first = []] }) =>
        keyword === "class" && first.some((name) => this.allCode.isDependentType(name)),
    );
    if (this.isType && hasUnknownSuperclass) return `has a class that may inherit from ${this.subject}`;
    const isRelated = this.mayRefer(region) || this.mentionsType(region) || this.overlaps(region);
    return isRelated && usesMacro(region) ? `has a macro that may extend ${this.subject}` : undefined;
  }

  /** Whether `region` holds attributes of the changed declaration, or a part of a body that the effect changes. */
  private isPartOfDeclaration(region: Region): boolean {
    const { kind, declaration } = this.effect;
    const containsDeclaration = region.start <= declaration.start && region.end >= declaration.end;
    const changesBody = kind === "inlinable" || kind === "hoisted-cast" || NARROWING_KINDS.has(kind);
    return (
      this.overlaps(region) &&
      !containsDeclaration &&
      (changesBody || region.end <= declaration.keywordOffset)
    );
  }

  private hasRelatedConformance({ declarations }: Region): boolean {
    return declarations.some(({ keyword, name, inherited }) => {
      const spellings = [getUnqualifiedName(name), ...inherited.flat()];
      const extendsType =
        keyword !== "typealias" &&
        inherited.length > 0 &&
        spellings.some((spelling) => this.typeNames.has(spelling));
      return extendsType || (keyword !== "extension" && this.supertypeNames.has(name));
    });
  }

  private findHiddenImport({ source, declarations }: Region): string | undefined {
    const restrictedImport = declarations.find(
      (declaration) =>
        declaration.keyword === "import" &&
        hasModifier(declaration, "@_implementationOnly", "package", "internal", "fileprivate", "private"),
    );
    return restrictedImport && source.file === this.effect.source.file
      ? `has an import of ${restrictedImport.name} that inlined code cannot use`
      : undefined;
  }

  /** Finds a declaration that a name in the changed declaration could mean, where `region` is compiled. */
  private findAlternativeDeclaration({ declarations }: Region): string | undefined {
    const { usedNames, effect } = this;
    const alternative = declarations.find((declaration) => {
      const { keyword, name, owner } = declaration;
      if (owner === undefined || keyword === "import" || keyword === "extension") return false;
      // Inlined code can use what is exported. A generic argument can select any overload.
      const isExported = hasModifier(declaration, "public", "open", "@usableFromInline", "@inlinable");
      if (isExported && !NARROWING_KINDS.has(effect.kind)) return false;
      const isOwnerUsed = usedNames.has(getUnqualifiedName(owner)) || owner === effect.owner;
      return name === "init"
        ? isOwnerUsed
        : usedNames.has(name) || (IMPLICIT_MEMBERS.has(name) && isOwnerUsed);
    });
    return alternative && `declares its own ${alternative.name}, which ${this.subject} may use`;
  }
}
