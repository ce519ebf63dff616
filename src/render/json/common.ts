// The mappers in this directory name every JSON field, so that renaming an internal field cannot change a format.
import type { ResultContext } from "../../model/analysis.ts";
import { SCHEMA_VERSION } from "../../model/kinds.ts";
import type { Location } from "../../model/location.ts";
import type { Hotspot, Profile, SampledGenericFunction, SiteSampleFractions } from "../../model/profile.ts";
import type { Build, Call, Cast, Problem, ProfileSummary, Report } from "../../model/schemas/report.ts";
import { getSubject } from "../../model/site.ts";

export function serializeLocation(location: Location | null): Call["location"] {
  return location && { file: location.file, line: location.line, column: location.column };
}

export function serializeBuild({ module, stage, compiler, flags, sources, sil, title }: Build): Build {
  return { module, stage, compiler, flags, sources, sil, title };
}

export function serializeProblem({ sil, silLine, message }: Problem): Problem {
  return { sil, silLine, message };
}

/** Returns the fields that most documents start with. */
export function serializeContext(
  context: ResultContext,
): Pick<Report, "schemaVersion" | "builds" | "notes" | "problems"> {
  return {
    schemaVersion: SCHEMA_VERSION,
    builds: context.builds.map(serializeBuild),
    notes: context.notes,
    problems: context.problems.map(serializeProblem),
  };
}

/** Returns `fields` without those that are undefined, for the optional fields of a document. */
export function omitUndefined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as Partial<Fields>;
}

/** Returns the JSON fields that a profile adds to a site. `share` is 0 for a site with no samples. */
export function serializeSampleFractions(
  fractions: Partial<SiteSampleFractions> | undefined,
): Pick<
  Cast,
  "share" | "shareWithin" | "genericShare" | "lineShare" | "dividedShare" | "callChain" | "work"
> {
  const { callChain, work } = fractions ?? {};
  return omitUndefined({
    share: fractions?.share ?? 0,
    shareWithin: fractions?.shareWithin,
    genericShare: fractions?.genericShare,
    lineShare: fractions?.lineShare,
    dividedShare: fractions?.dividedShare,
    callChain: callChain && {
      callers: callChain.callers.map(({ name, location }) => ({
        name,
        location: serializeLocation(location),
      })),
      fraction: callChain.fraction,
    },
    work: work && { kind: work.kind, fraction: work.fraction },
  });
}

function serializeHotspot({ caller, location, callee, share }: Hotspot): ProfileSummary["rest"][number] {
  return { caller, location: serializeLocation(location), callee, share };
}

function serializeGenericFunction({
  name,
  symbol,
  location,
  share,
  types,
  entrySites,
}: SampledGenericFunction): NonNullable<ProfileSummary["genericFunctions"]>[number] {
  return {
    name: name.display,
    symbol,
    location: serializeLocation(location),
    share,
    ...omitUndefined({ types }),
    entrySites: entrySites.map((site) => ({
      kind: site.kind,
      subject: getSubject(site),
      caller: site.sourceFunction.name.display,
      location: serializeLocation(site.location),
    })),
  };
}

/** Returns the `profile` field, or no field if there is no profile. */
export function serializeProfile(profile: Profile | undefined): Pick<Report, "profile"> {
  if (!profile) return {};
  const { elsewhere, runtime, wallClock, categoryLines: lines } = profile;
  return {
    profile: {
      samples: profile.samples,
      share: profile.share,
      elsewhere: { share: elsewhere.share, places: elsewhere.places.map(serializeHotspot) },
      runtime: runtime && { share: runtime.share, places: runtime.places.map(serializeHotspot) },
      unknownShare: profile.unknownShare,
      rest: profile.rest.map(serializeHotspot),
      otherProcessesShare: profile.otherProcessesShare,
      // The schema defines the keys of `categories`.
      categories: profile.categories,
      categoryLines: {
        dispatch: lines.dispatch.map(serializeHotspot),
        referenceCounting: lines.referenceCounting.map(serializeHotspot),
        allocation: lines.allocation.map(serializeHotspot),
        exclusivity: lines.exclusivity.map(serializeHotspot),
        strings: lines.strings.map(serializeHotspot),
        ownCode: lines.ownCode.map(serializeHotspot),
        libraries: lines.libraries.map(serializeHotspot),
      },
      genericFunctions: profile.genericFunctions.map(serializeGenericFunction),
      ...(wallClock && {
        wallClock: {
          seconds: wallClock.seconds,
          ...omitUndefined({
            waitingSeconds: wallClock.waitingSeconds,
            unsampledSeconds: wallClock.unsampledSeconds,
          }),
        },
      }),
    },
  };
}
