import { getUnqualifiedName } from "../analysis/indexed-build.ts";
import { getOutermostName, type Name } from "../model/name.ts";
import { formatPropertyName } from "../swift/names/names.ts";
import { getQualifiedName, type Effect } from "../rules/support/fix.ts";

type DeclarationName = Pick<Name, "owner" | "base">;

const isStoredProperty = ({ kind, owner, declaration: { keyword } }: Effect): boolean =>
  kind === "concrete-type" && owner !== "" && (keyword === "let" || keyword === "var");

/** The effects of a set of fixes, indexed by declaration. */
export class DeclaredEffects {
  /** The protocols whose existentials the fixes replace, other than in a single parameter. */
  readonly narrowedProtocols: ReadonlySet<string>;
  private readonly byName: Map<string, Effect[]>;
  private readonly effects: Effect[];

  constructor(effects: Effect[]) {
    this.effects = effects;
    this.byName = Map.groupBy(effects, getQualifiedName);
    this.narrowedProtocols = new Set(effects.flatMap(({ narrowing }) => narrowing?.protocol ?? []));
  }

  /** Whether the declaration `name` has an effect of one of `kinds`. */
  has(name: DeclarationName, ...kinds: Effect["kind"][]): boolean {
    return this.byName.get(formatPropertyName(name))?.some(({ kind }) => kinds.includes(kind)) ?? false;
  }

  /** Whether the declaration `name`, or the type that contains it, has an effect of one of `kinds`. */
  hasWithOwner(name: DeclarationName, ...kinds: Effect["kind"][]): boolean {
    return this.has(name, ...kinds) || this.has({ owner: "", base: name.owner }, ...kinds);
  }

  /** Whether the function `name`, or its enclosing function, gets an opaque parameter. */
  isMadeGeneric(name: Name): boolean {
    return this.has(getOutermostName(name), "opaque-parameter");
  }

  /** Whether an existential in the type of `name` is replaced. A memberwise initializer follows its properties. */
  isNarrowed(name: DeclarationName): boolean {
    const isMatch = (effect: Effect): boolean =>
      getQualifiedName(effect) === formatPropertyName(name) ||
      (name.base === "init" && effect.owner === name.owner && isStoredProperty(effect));
    return this.effects.some(
      (effect) => effect.narrowing && effect.kind !== "concrete-variable" && isMatch(effect),
    );
  }

  /** Returns the unqualified names of the types with a stored property that gets a concrete type. */
  listNarrowedPropertyOwners(): Set<string> {
    return new Set(this.effects.filter(isStoredProperty).map(({ owner }) => getUnqualifiedName(owner)));
  }

  /** Whether a forced cast to `type` is removed from the function `name`, or from the uses of a property or a global. */
  removesCast(name: DeclarationName, type: string): boolean {
    return this.effects.some(
      (effect) =>
        effect.narrowing?.removedCastType === type &&
        (effect.kind === "concrete-type" || getQualifiedName(effect) === formatPropertyName(name)),
    );
  }

  /** Whether `name` is a variable that a fix declares, or one of its accessors. */
  isAddedVariable({ owner, base }: DeclarationName): boolean {
    return this.effects.some(
      ({ addedVariable }) => addedVariable?.owner === owner && addedVariable.base === base,
    );
  }

  isMadeFinal(name: DeclarationName): boolean {
    return this.hasWithOwner(name, "final");
  }

  /** Whether `name` is an initializer that was synthesized, and that a fix writes out. */
  isWrittenInitializer({ owner, base, labels }: DeclarationName & Pick<Name, "labels">): boolean {
    const isWritten = ({ initializerLabels }: Effect): boolean =>
      initializerLabels !== undefined && (labels === undefined || initializerLabels.includes(labels));
    return base === "init" && (this.byName.get(owner)?.some(isWritten) ?? false);
  }

  /** Whether a member of the type `owner` becomes internal. */
  widensMemberOf(owner: string): boolean {
    return this.effects.some((effect) => effect.kind === "internal" && effect.owner === owner);
  }
}
